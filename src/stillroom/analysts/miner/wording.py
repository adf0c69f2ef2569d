"""Names and lists as a reader would have them."""

import re
from collections.abc import Sequence

from stillroom.guard.facts.naming import OWN, UNKNOWN

_TITLES = {
    "javascript": "TypeScript or JavaScript",
    "jvm": "Java or Kotlin",
    "csharp": "C#",
    "php": "PHP",
    "c": "C or C++",
}
_PATH_LANGUAGES = ("rust", "c")
IDIOMS = {
    "python": "python-structure",
    "javascript": "ts-js-module",
    "jvm": "jvm-annotation",
    "go": "go-module",
    "rust": "rust-ownership",
    "swift": "swift-objc-idiom",
    "csharp": "csharp-dotnet",
}
"""The dimension that holds each family's own idioms."""


def language_title(family: str) -> str:
    return _TITLES.get(family, family.title())


def code(text: str) -> str:
    """A repository's own text stays text."""
    return "`" + re.sub(r"[`\s]+", " ", text).strip() + "`"


def shown(name: str, family: str = "") -> str:
    """A site's name as it reads in code."""
    path, is_own, name = name.rpartition(OWN)
    name = (name or path) if is_own else name.removeprefix(UNKNOWN[0])
    if family == "go":
        name = re.sub(r"[/.]v\d+(?=\.|$)", "", name).rpartition("/")[2]
    elif family == "jvm" and not is_own:
        name = re.sub(r"^(?:[a-z]\w*\.)+(?=[A-Z])", "", name)
    return code(name.replace(".", "::") if family in _PATH_LANGUAGES and name[0] != "." else name)


def home_of(name: str) -> str:
    """The file that defines something in-house."""
    return name.rpartition(OWN)[0]


def listed(items: Sequence[str], joiner: str = "and", limit: int = 3) -> str:
    if len(items) > limit + 1:
        items = [*items[:limit], f"{len(items) - limit} more"]
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def places(paths: Sequence[str], joiner: str = "and") -> str:
    return listed([code(path) for path in paths], joiner)


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}." if text else ""
