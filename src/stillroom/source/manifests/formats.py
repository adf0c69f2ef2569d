"""The text formats that several kinds of manifest share."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from stillroom.source.text import load_toml

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# An escaped quote opens nothing, or a line of them would take quadratic time.
_STRING = r"""(?<!\\)(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_SLASH_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_HASH_COMMENT = re.compile(rf"({_STRING})|#[^\n]*")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[]}}])")
_PARENTHESIS = re.compile(rf"{_STRING}|[()]")
# Each member of a workspace reads the workspace's manifest again.
_remembered = lru_cache(maxsize=16)


toml = _remembered(load_toml)


@_remembered
def yaml(text: str) -> dict[str, Any]:
    """Every scalar is a string, so that version 1.10 is not 1.1."""
    import yaml

    try:
        return dict(yaml.load(text, yaml.BaseLoader) or {})
    except yaml.YAMLError as error:  # Its own message quotes the text, which can hold a token.
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"bad YAML at line {mark.line + 1}" if mark else "bad YAML") from None


@_remembered
def xml(text: str) -> "Element":
    """The root element, with namespaces dropped."""
    from xml.etree.ElementTree import fromstring

    root = fromstring(text.lstrip())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def without_slash_comments(code: str) -> str:
    return _SLASH_COMMENT.sub(r"\1", code)


def without_trailing_commas(code: str) -> str:
    return _TRAILING_COMMA.sub(r"\1", code)


def without_hash_comments(code: str) -> str:
    return _HASH_COMMENT.sub(r"\1", code)


def calls(code: str, name: str) -> Iterator[tuple[str, str]]:
    """The name and the arguments' text of each outermost call whose name matches a pattern."""
    opening, position = re.compile(rf"({name})\s*\("), 0
    while found := opening.search(code, position):
        depth = 1
        for token in _PARENTHESIS.finditer(code, found.end()):
            depth += (token[0] == "(") - (token[0] == ")")
            if not depth:
                break
        else:
            raise ValueError(f"`{found[1]}(` is never closed")
        position = token.end()
        yield found[1], code[found.end() : token.start()]


def first(pattern: str, text: str) -> str:
    """The first group of the first match, or nothing."""
    found = re.search(pattern, text)
    return found[1] if found else ""
