"""Names and lists as a reader would have them."""

import re
from collections.abc import Sequence

from stillroom.guard.facts.naming import OWN, UNKNOWN

_TITLES = {"typescript": "TypeScript", "javascript": "JavaScript", "csharp": "C#", "php": "PHP", "cpp": "C++"}
_ALIASES = {"tsx": "typescript", "objc": "objective-c"}
_LONG_PATH = 50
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


def language_title(languages: Sequence[str]) -> str:
    names = dict.fromkeys(_ALIASES.get(language, language) for language in languages)
    return listed([_TITLES.get(name, name.title()) for name in names], "or")


def code(text: str) -> str:
    """A repository's own text stays text."""
    return "`" + re.sub(r"[`\s]+", " ", text).strip() + "`"


def shown(name: str, family: str = "", in_full: bool = False) -> str:
    """A site's name as it reads in code; in full where a namesake is in the same sentence."""
    path, is_own, name = name.rpartition(OWN)
    name = (name or path) if is_own else name.removeprefix(UNKNOWN[0])
    name = re.sub(r"\b(\w+)\.(\1|init|__init__|constructor)$", r"\1", name)
    if family == "go" and not in_full:
        name = re.sub(r"[/.]v\d+(?=\.|$)", "", name).rpartition("/")[2]
    elif family == "jvm" and not is_own and not in_full:
        name = re.sub(r"^(?:[a-z]\w*\.)+(?=[A-Z])", "", name)
    return code(name.replace(".", "::") if family in _PATH_LANGUAGES and name[0] != "." else name)


def located(names: Sequence[str], family: str, joiner: str = "or") -> str:
    """In-house names, with the file to find them in unless the name gives it away."""
    labels = list(dict.fromkeys(shown(name, family) for name in names))
    home = home_of(names[0])
    # Every test framework has a `TestCase` too.
    is_plain = "TestCase" != labels[0].strip("`").partition(".")[0] == home.rpartition("/")[2].partition(".")[0]
    return listed(labels, joiner) + ("" if is_plain and labels[0][1].isupper() else f" from {place(home)}")


def home_of(name: str) -> str:
    """The file that defines something in-house."""
    return name.rpartition(OWN)[0]


def listed(items: Sequence[str], joiner: str = "and", limit: int = 3) -> str:
    if len(items) > limit + 1:
        items = [*items[:limit], f"{len(items) - limit} more"]
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def place(path: str) -> str:
    """The middle of a long path says little, and the recipe's scope has it whole."""
    parts = path.split("/")
    return code(path if len(path) <= _LONG_PATH or len(parts) < 6 else "/".join((*parts[:2], "…", *parts[-2:])))


def places(paths: Sequence[str], joiner: str = "and") -> str:
    return listed([place(path) for path in paths], joiner)


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}." if text else ""
