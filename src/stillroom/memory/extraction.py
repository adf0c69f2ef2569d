"""Picks out of a conversation, word for word and with no model, the statements that will still matter."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from stillroom.memory.model import Candidate, MemoryType, Message
from stillroom.memory.packaged import packaged
from stillroom.memory.words import words
from stillroom.source.secrets import MASK

Extractor = Callable[[Sequence[Message]], list[Candidate]]
"""Is given consecutive messages of a session, with secrets masked. A source is a message's id, `#` and a number."""

_SHORTEST, _LONGEST = 2, 300
"""A statement has at least this many terms, and at most this many characters."""
_NOT_SPEECH = re.compile(
    r"^ {0,3}(?:```|~~~).*?(?:^ {0,3}(?:```|~~~)|\Z)|^(?: {4}|\t| {0,3}(?:>|[$#]+ )|[+@])[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_LINE_END = r"\n(?<![^\n]{59}[^:;\n]\n)|\n(?! {0,3}[a-z`])"
"""Not where a long line goes on in lower case: that text was wrapped, and half a rule is a wrong one."""
_SENTENCE_END = re.compile(rf"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+|(?<=[。！？])|{_LINE_END}")
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)、])\s+")
_SPEAKER = re.compile(r"^[A-Z][a-z]+: (?=(?:I|My|We)\b)")
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”')


@dataclass(frozen=True)
class _Rule:
    type: MemoryType
    importance: int
    standing: bool
    roles: list[str]
    pattern: re.Pattern[str]


def extract_statements(conversation: Sequence[Message]) -> list[Candidate]:
    """The keyless extractor."""
    return [
        candidate
        for message in conversation
        for number, sentence in enumerate(_sentences(message.text))
        if (candidate := recognise(sentence, message.role, f"{message.id}#{number}", message.at))
    ]


def recognise(sentence: str, role: str, source: str, at: int | None = None) -> Candidate | None:
    """The sentence as a candidate, if a rule takes it and no veto stands."""
    if len(sentence) > _LONGEST or MASK in sentence:
        return None
    vetoes, rules = _cues()
    spoken = _SPEAKER.sub("", " ".join(sentence.split())).replace("’", "'").replace("**", "")
    # What is quoted is a name or someone else's words, and gives no cue.
    plain = _QUOTED.sub("X", spoken)
    rule = next((rule for rule in rules if role in rule.roles and rule.pattern.search(plain)), None)
    if rule is None or vetoes.search(plain) or len(words(sentence)) < _SHORTEST:
        return None
    topic = topic_of(sentence)
    return Candidate(sentence, rule.type, rule.importance, source, topic=topic, standing=rule.standing, said_at=at)


def topic_of(text: str) -> str:
    """The name of the subject that the text has the most words of, if any."""
    terms = words(text)
    found = [topic for term in terms for topic, whole in _topics().get(term, ()) if whole.issubset(terms)]
    return max(found, key=found.count, default="")


def _sentences(text: str) -> Iterator[str]:
    for piece in _SENTENCE_END.split(_NOT_SPEECH.sub("", text)):
        if sentence := _BULLET.sub("", piece.strip()):
            yield sentence


@cache
def _cues() -> tuple[re.Pattern[str], list[_Rule]]:
    cues = packaged("cues")

    def any_of(patterns: Sequence[str]) -> re.Pattern[str]:
        joined = re.sub(r"\{([a-z_]+)\}", lambda part: cues["parts"][part[1]], "|".join(patterns))
        return re.compile(joined, re.IGNORECASE)

    rules = [
        _Rule(rule["type"], rule["importance"], rule.get("standing", False), rule["roles"], any_of(rule["patterns"]))
        for rule in cues["rules"]
    ]
    return any_of(list(cues["vetoes"].values())), rules


@cache
def _topics() -> dict[str, list[tuple[str, set[str]]]]:
    """Each listed word's topic and all its terms, under the first of them."""
    topics = defaultdict(list)
    for topic, listed in packaged("topics").items():
        for terms in map(words, listed.split()):
            topics[terms[0]].append((topic, set(terms)))
    return topics
