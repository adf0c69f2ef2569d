"""Blanks out what only a preprocessor could read, so that a grammar of the C family can read the rest."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

from stillroom.syntax.redact import blanked

_MACRO = rb"(?:_*[A-Z][A-Z\d]*_[A-Z\d_]+|[A-Z]*(?:API|EXPORT|EXTERN|INLINE))\b"
_ARGUMENTS = rb"(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))"
# A grammar takes these for valid code of another kind, so they go even from a file that parses.
_BEFORE_TYPE_NAME = re.compile(
    rb"\b(?:class|struct) +((?:[A-Z][A-Z\d_]+%s? +)+)(?=(?!final\b)\w+\s*(?::|\{|final\b))" % _ARGUMENTS
)
_APPLE = re.compile(rb"^(?:NS|CF)_(?:ASSUME_NONNULL|HEADER_AUDIT)\w+%s?" % _ARGUMENTS, re.MULTILINE)
_APPLE_ENUM = re.compile(rb"\btypedef (?:NS|CF)_(?:ENUM|OPTIONS|CLOSED_ENUM|ERROR_ENUM) ?\([\w ]+,\s*(\w+)\s*\)")
_ANNOTATIONS = (
    # Alone on its line, outside any function.
    re.compile(rb"^(%s%s?)[ \t]*$" % (_MACRO, _ARGUMENTS), re.MULTILINE),
    # Before a declaration that has a type of its own.
    re.compile(
        rb"^[ \t]*(?:(?:static|extern|inline) +)*(%s%s?)(?= +(?:[A-Za-z_][\w:<>]*[ *&]+)+[A-Za-z_~][\w:]* *[(;=\[])"
        % (_MACRO, _ARGUMENTS),
        re.MULTILINE,
    ),
    # After a declaration's name or parameters, on a line that is no statement and no comment.
    re.compile(
        rb"^(?![ \t]*(?:(?:if|for|while|else|return|case|do|goto|switch|throw|delete)\b|[/*#}]))"
        rb"[^\n=/;{]{0,200}?[a-z\d_)](?<!struct)(?<!class)(?<!enum)(?<!union)"
        rb"((?:(?:[ \t]|(?:(?<=\))|(?<=const))\n )[ \t]*%s%s?){1,4})(?=\s*(?:[;{]|= 0|: \w+\())" % (_MACRO, _ARGUMENTS),
        re.MULTILINE,
    ),
)
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b(?:[^\n]*\\\n)*[^\n]*", re.MULTILINE)
_INCLUDE_GUARD = re.compile(rb"#\s*if(?:ndef\s+|\s+!\s*defined\W+)(\w+)\W*#\s*define\s+\1\s")
_CPP_ONLY = re.compile(rb'^extern "C" \{[^\n]*(?=\n#)|(?<=__cplusplus\n)\}[^\n]*(?=\n#)', re.MULTILINE)


def rewritings(source: bytes) -> Iterator[bytes]:
    source = _BEFORE_TYPE_NAME.sub(_without_group, source)
    if b"NS_" in source or b"CF_" in source:
        source = _APPLE.sub(_blank, source)
        source = _APPLE_ENUM.sub(_as_enum, source)
    yield source
    plain = _CPP_ONLY.sub(_blank, source)
    for pattern in _ANNOTATIONS:
        plain = pattern.sub(_without_group, plain)
    if plain != source:
        yield plain
    if (joined := without_conditions(plain)) != plain:
        yield joined


def is_conditional(source: bytes, position: int) -> bool:
    """Whether only some builds have the code at a position."""
    starts, depths = _nesting(source)
    return depths[bisect_right(starts, position) - 1] > 0


@lru_cache(1)
def _nesting(source: bytes) -> tuple[list[int], list[int]]:
    starts, depths, outer = [0], [0], [0]
    for directive in _DIRECTIVE.finditer(source):
        if directive[1].startswith(b"if"):
            outer.append(outer[-1] + (not _INCLUDE_GUARD.match(source, directive.start())))
        elif directive[1] == b"endif" and len(outer) > 1:
            outer.pop()
        starts.append(directive.start())
        depths.append(outer[-1])
    return starts, depths


def without_conditions(source: bytes) -> bytes:
    """Conditional directives go. So do the branches after the first, where that one leaves a bracket open."""
    kept = bytearray(source)
    branches: list[tuple[int, bool]] = []
    for directive in _DIRECTIVE.finditer(source):
        word, is_dropped = directive[1], False
        if branches and not word.startswith(b"if"):
            start, is_dropped = branches.pop()
            code = kept[start : directive.start()]
            if is_dropped:
                kept[start : directive.start()] = blanked(bytes(code))
            is_dropped = is_dropped or code.count(b"{") != code.count(b"}") or code.count(b"(") != code.count(b")")
        if word != b"endif":
            branches.append((directive.end(), is_dropped))
        kept[directive.start() : directive.end()] = _blank(directive)
    return bytes(kept)


def _as_enum(found: re.Match[bytes]) -> bytes:
    start, end = (position - found.start() for position in found.span(1))
    return b"enum" + blanked(found[0][len(b"enum") : start]) + found[1] + blanked(found[0][end:])


def _blank(found: re.Match[bytes]) -> bytes:
    return blanked(found[0])


def _without_group(found: re.Match[bytes]) -> bytes:
    start, end = (position - found.start() for position in found.span(1))
    return found[0][:start] + blanked(found[1]) + found[0][end:]
