"""What a statement claims, as far as rules can tell: enough to see a repeat or a contradiction."""

import re
from dataclasses import dataclass
from functools import lru_cache

from stillroom.memory.words import HAN, stem, words

CONTAINMENT_BONUS = 0.3

Terms = tuple[str, ...]

# Opposites and idioms become one wording, with "not" where they deny and "stop" where something has ended.
_REWORDINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^(?:no|actually|correction|update)[,:] |^(?:不对|不|其实|更正)[，,：:]", ""),
        (r"\b(?:do not|don't|never) forget\b|\bnot only\b|\bno matter\b|别忘了?|不要忘记|不仅|不管|不得不", " "),
        (r"\bcan't\b|\bcannot\b|\bwon't\b|n't\b|\bdont\b", " not "),
        (r"\bno longer\b|\bstop(?:ped)?(?= \w+ing\b)|不再", " not STOP "),
        (r"\bany ?more\b", " STOP "),
        (r"\b(?:dropped|abandoned)\b|弃用", " not STOP use "),
        (r"\b(?:never|no|avoid|forbidden|banned|prohibited|disallowed|unnecessary|optional)\b", " not "),
        (r"\b(?:hates?|dislikes?)\b", " not like "),
        (r"\bdisabl(?:e|ed|es)\b|\bturn(?:ed)? off\b|禁用|关闭", " not enable "),
        (r"\bturn(?:ed)? on\b|启用|开启", " enable "),
        (r"\b(?:un|in)(safe|supported|valid|stable|compatible)\b", r" not \1 "),
        (r"讨厌", " not 喜欢"),
        (r"不需要|不必|无需|不用(?=[再先写跑加做改手运重])", " not "),
        (r"不要|不能|不可以|不得|不许|不准|禁止|严禁|避免|切勿|请勿|没有", " not "),
        (r"(?<![特区级分识类个性告差])别(?![人名的处])|不(?![同错过断少久足])", " not "),
        (r"(?:\b(?:instead of|rather than)\b|而 not 是)", ", not "),
        (r"\b(prefer\b[^,;]*?) (?:over|to(?! (?:use|be|have|write|keep|run|work)\b)) (?<!prefer to )", r"\1, not "),
        (r"\b(?:mov|switch|migrat)\w+ (.*?)from (.+?) to (.+)", r"\1 \3, not STOP \2"),
        (r"^(.*?)从(.+?)(?:迁移到|迁到|切换到|换成|换到|改成|改为)(.+)", r"\1 \3, not STOP \2"),
    )
]
_CLAUSE = re.compile(r"[,;，；。]|\. |\bbut\b|\band(?= +not\b)| [-–—]+ |但是?")
_CONDITION = re.compile(r"\b(?:if|unless|when|except|until|without|only|sometimes|usually)\b|如果|除非|除了|只有?|有时")
_UNIT = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
# Search drops these as stop words, but they turn a statement's meaning.
_RELATIONS = frozenset(("before", "after", "above", "below", "until", "he", "she", "they", "some"))
_FILLER_WORDS = """always ever must shall need needs required require please remember make sure ensure every
now currently really definitely still project repo repository codebase team okay ok fine allowed allow want
longer going forward again here anyway note"""
_FILLERS = frozenset(map(stem, _FILLER_WORDS.split()))
_WEAK_VERBS = frozenset(map(stem, ("use", "prefer", "like", "run", "live", "用", "喜", "欢")))
_HAN_FILLERS = re.compile(
    r"我们|以后|今后|现在|已经|一定|必须|务必|总是|始终|一律|永远|记得|需要|应该|可以|允许|项目|统一|使(?=用)|[我请要都的了是把吧啊也再在]"
)
_PARTICULAR = re.compile(
    r"`[^`]+`|(?<![A-Za-z0-9])(?:--?[A-Za-z][\w-]*"
    r"|[\w/.:+#-]*(?:\d|[A-Za-z][_./][A-Za-z]|[a-z][A-Z]|[A-Z]{2}|[A-Za-z][+#])[\w/.:+#-]*)"
    r"|(?<=[^.!?:] )[A-Z][a-z]+|(?i:\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|twice)\b)"
    r"|[零二两三四五六七八九十百千万][零一二两三四五六七八九十百千万]*|[<>]=?",
    re.ASCII,
)


@dataclass(frozen=True)
class Claim:
    terms: frozenset[str]
    particulars: frozenset[str]
    """Numbers and identifiers."""
    wording: str
    affirmed: Terms
    denied: tuple[Terms, ...]
    ended: bool
    """It says that something has stopped altogether."""
    conditions: frozenset[str]


@lru_cache(maxsize=4096)
def claim_of(text: str) -> Claim:
    wording = " ".join(text.lower().replace("’", "'").split()).rstrip(".!。！")
    plain = wording[:1000]
    for pattern, replacement in _REWORDINGS:
        plain = pattern.sub(replacement, plain)
    affirmed: list[str] = []
    denied = []
    for clause in _CLAUSE.split(plain):
        terms = _content(clause.replace("STOP", " "))
        if len(re.findall(r"\bnot\b", clause)) % 2:
            denied.append(terms)
        else:
            affirmed += terms
    named = (found.strip("`").rstrip(".:").lower() for found in _PARTICULAR.findall(text[:1000]))
    particulars = frozenset(name for name in named if name not in ("never", "not", "always", "must"))
    conditions = frozenset(_CONDITION.findall(plain))
    affirmed += words(wording[1000:])
    return Claim(
        frozenset(words(text)), particulars, wording, tuple(affirmed), tuple(denied), "STOP" in plain, conditions
    )


def _content(clause: str) -> Terms:
    units = _UNIT.findall(_HAN_FILLERS.sub(" ", clause))
    terms = (term for unit in units for term in ([unit] if unit in _RELATIONS else words(unit)))
    return tuple(dict.fromkeys(term for term in terms if term not in _FILLERS))


def similarity(first: Claim, second: Claim) -> float:
    """Token Jaccard, with a bonus where one statement contains the other; 1 where only fillers differ."""
    shared = len(first.terms & second.terms) / (len(first.terms | second.terms) or 1)
    contained = first.wording in second.wording or second.wording in first.wording
    says_something = bool(first.affirmed or first.denied)
    reworded = says_something and first.affirmed == second.affirmed and first.denied == second.denied
    return 1.0 if first.wording == second.wording or reworded else shared + CONTAINMENT_BONUS * contained


def agree(first: Claim, second: Claim) -> bool:
    """Whether one says what the other does, and perhaps more. Like words alone do not show that."""
    if not _same_particulars(first, second) or first.conditions != second.conditions:
        return False
    if len(first.denied) != len(second.denied):
        return False
    parts = zip((first.affirmed, *first.denied), (second.affirmed, *second.denied), strict=True)
    return all(_within(one, other) or _within(other, one) for one, other in parts)


def _same_particulars(first: Claim, second: Claim) -> bool:
    """A name that only one of them capitalises or quotes is still the same name."""
    return all(
        name in other.particulars or name in re.findall(r"[a-z]+", other.wording)
        for one, other in ((first, second), (second, first))
        for name in one.particulars
    )


def _within(part: Terms, whole: Terms) -> bool:
    """Whether the terms all occur, in the same order: "A calls B" is not "B calls A"."""
    rest = iter(whole)
    # One that says much more is a narrower rule, and would hide the general one.
    return len(whole) <= 1.5 * len(part) + 1 and all(term in rest for term in _strong(part))


def _strong(terms: Terms) -> Terms:
    return tuple(term for term in terms if term not in _WEAK_VERBS)


def contradict(newer: Claim, older: Claim) -> bool:
    """Whether they have one subject and one negates it, so that nothing of the older is left standing."""
    if newer.conditions != older.conditions:
        return False
    if older.affirmed:
        # What the older also denies must be settled by the newer too, or it would be lost with it.
        settled = {*newer.affirmed, *(term for terms in newer.denied for term in terms), *older.affirmed}
        whole = all(settled.issuperset(_strong(terms)) for terms in older.denied)
        return whole and any(_denies(newer, terms, older.affirmed) for terms in newer.denied)
    # A plain statement lifts a plain ban on the same thing; it does not lift a ban on more or on less.
    return len(older.denied) == 1 and _same(older.denied[0], newer.affirmed)


def _denies(claim: Claim, denied: Terms, affirmed: Terms) -> bool:
    if _same(denied, affirmed):
        return True
    rejected, held, frame = set(_strong(denied)), set(_strong(affirmed)), set(_strong(claim.affirmed))
    if not rejected or not rejected <= held or rejected <= frame:
        return False
    if frame:
        # "Install with pnpm, not npm" denies "Install with npm": the rest of the older is the newer's own subject.
        return held - rejected <= frame
    return claim.ended and bool(_WEAK_VERBS & set(denied) & set(affirmed))


def _same(first: Terms, second: Terms) -> bool:
    liked = [not {"lik", "喜"}.isdisjoint(terms) for terms in (first, second)]
    used = [not {"use", "用"}.isdisjoint(terms) for terms in (first, second)]
    # Disliking a tool and using it are both true all too often.
    if (liked[0] and used[1] and not liked[1]) or (liked[1] and used[0] and not liked[0]):
        return False
    return bool(_strong(first)) and _strong(first) == _strong(second)
