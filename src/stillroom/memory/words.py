"""The one tokenizer, for prose, identifiers, Chinese and Japanese. It is on an agent's path: standard library only."""

import re
import unicodedata
from functools import lru_cache

HAN = "\u3400-\u4dbf\u4e00-\u9fff"
UNSPACED = f"{HAN}\u3041-\u30fa\u30fc\uac00-\ud7a3\u0e01-\u0e4e"
"""Scripts that are indexed by pairs of characters: Han, kana, Hangul and Thai."""

_STOP_WORDS = """a about above after again all also am an and any are aren as at be because been before being below
between both but by can could couldn d did didn do does doesn doing don during each for from further had hadn has hasn
have haven having he her here hers herself him himself his how i if in into is isn it its itself just ll m me my myself
no nor not of on or our ours ourselves re s she should shouldn so some such t than that the their theirs them themselves
then there these they this those through to too until us ve very was wasn we were weren what when where which while who
whom whose why will with would wouldn you your yours yourself 的 了 是 在 和 吗 呢 吧 の は を に が と で"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_IRREGULAR_FORMS = """became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring
built:build came:come caught:catch children:child chose:choose chosen:choose drawn:draw drew:draw driven:drive
drove:drive eaten:eat ate:eat felt:feel flew:fly forgot:forget forgotten:forget found:find gave:give given:give goes:go
going:go gone:go got:get grew:grow grown:grow heard:hear held:hold indices:index kept:keep knew:know known:know
lost:lose made:make meant:mean men:man met:meet paid:pay ran:run said:say sang:sing saw:see seen:see sent:send
shown:show sold:sell spent:spend spoke:speak taken:take taught:teach thought:think threw:throw thrown:throw told:tell
took:take used:use using:use went:go women:woman won:win wore:wear written:write wrote:write"""
_IRREGULAR = dict(pair.split(":") for pair in _IRREGULAR_FORMS.split())

_CHUNK = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_VOWEL = re.compile("[aeiouy]")
_LONGEST_WORD = 64


def words(text: str, *, characters: bool = False) -> list[str]:
    """The terms of a text, in order and with repeats: lower case, stemmed, and without stop words.

    `parseURL` and `parse_url` both give `pars`, `url` and `parseurl`. Unspaced scripts give each pair of neighbouring
    characters; `characters` adds each Han character alone, which an index needs so that a query of one is found.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    return [term for chunk in _CHUNK.findall(text) for term in _terms(chunk, characters)]


@lru_cache(maxsize=1 << 16)
def _terms(chunk: str, characters: bool) -> tuple[str, ...]:
    if chunk.isascii():
        return _name_terms(chunk)
    terms: list[str] = []
    for unspaced, spaced in re.findall(f"([{UNSPACED}]+)|([^{UNSPACED}]+)", chunk):
        if spaced:
            plain = "".join(c for c in unicodedata.normalize("NFD", spaced) if not unicodedata.combining(c))
            terms += _name_terms(plain) if plain.isascii() else plain.casefold().replace("_", " ").split()
            continue
        terms += [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
        if characters and len(unspaced) > 1:
            terms += re.findall(f"[{HAN}]", unspaced)
    return tuple(term[:_LONGEST_WORD] for term in terms if term not in STOP_WORDS)


def _name_terms(name: str) -> tuple[str, ...]:
    parts = [part.lower() for part in _PART.findall(name)]
    if len(name) > _LONGEST_WORD and "_" not in name:
        parts = [name.lower()]  # A hash or encoded data: its pieces mean nothing.
    elif len(parts) > 1:
        parts.append("".join(parts))
    return tuple(stem(part[:_LONGEST_WORD]) for part in parts if part not in STOP_WORDS)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """A lower-case English word without its inflection: `caches`, `cached` and `caching` all give `cach`."""
    word = _IRREGULAR.get(word, word)
    if len(word) <= 3:
        return word
    if word.endswith(("ies", "ied")) and len(word) > 4:
        word = f"{word[:-3]}y"
    elif word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        root = word.removesuffix(ending)
        if root != word and len(root) >= 3 and _VOWEL.search(root) and not word.endswith("eed"):
            doubled = len(root) > 3 and root[-1] == root[-2] and root[-1] not in "lsfz"
            word = root[:-1] if doubled else root
            break
    if len(word) > 6 and word.endswith(("ation", "ction")):
        word = word[:-3]
    return word[:-1] if len(word) > 3 and word.endswith("e") else word
