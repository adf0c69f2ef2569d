"""Keeps secrets out of the index. Any string could be one, so strings are stored as their shapes."""

import re
from string import ascii_lowercase, ascii_uppercase, digits

KEPT_WHOLE = 5
"""Strings this short, such as `utf-8` or `GET`, are stored as they are."""
_ENDS_KEPT = 24
_SHAPES = bytes.maketrans(f"{ascii_uppercase}{ascii_lowercase}{digits}".encode(), b"A" * 26 + b"a" * 26 + b"0" * 10)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_PLACEHOLDER = re.compile(r"(%[a-z]\b|\\[nt])")
_STRING = re.compile(r""""((?:[^"\\]|\\.)*)"?|(?<![&<])'((?:[^'\\]|\\.)*)(?:'|$)""")
_DEFAULT_STRING = re.compile(r"""(=\s*\w?)("(?:[^"\\]|\\.){6,}"|'(?:[^'\\]|\\.){6,}'|`[^`]*`)""")
_CREDENTIAL = re.compile(
    r"(?i:(?<=passw)\w*|(?<=secret)|(?<=token)|(?<=key))[\"']?\s*[:=]\s*[\"']?(?=\S*\d)\S{6,}"
    r"|(?<=://)[^\s/:@]+:[^\s/@]+(?=@)|\b(?=[\w+/-]*\d)(?=[\w+/-]*[A-Za-z])[\w+/-]{20,}"
)
_MAY_HOLD_CREDENTIAL = re.compile(r"[0-9@]")


def blanked(source: bytes) -> bytes:
    """Spaces, with the line breaks in their places."""
    return source.translate(_BLANKS)


def string_shape(content: str) -> str:
    """`Failed: %w.` becomes `Aaaaaa: %w.`: case, punctuation and placeholders stay; the middle of a long one goes."""
    if len(content) <= KEPT_WHOLE:
        return content
    if len(content) > 2 * _ENDS_KEPT:
        content = f"{content[:_ENDS_KEPT]}…{content[-_ENDS_KEPT:]}"
    if "%" not in content and "\\" not in content:
        return _shaped(content)
    parts = _PLACEHOLDER.split(content)
    parts[::2] = map(_shaped, parts[::2])
    return "".join(parts)


def _shaped(text: str) -> str:
    return text.encode().translate(_SHAPES).decode()  # Ten times as fast as `str.translate`.


def shape_strings(code: str) -> str:
    """Source text with each quoted string replaced by its shape."""

    def shaped(found: re.Match[str]) -> str:
        quote = found[0][0]
        return f"{quote}{string_shape(found[1] or found[2] or '')}{quote}"

    return _STRING.sub(shaped, code) if '"' in code or "'" in code else code


def hide_defaults(signature: str) -> str:
    return _DEFAULT_STRING.sub(r'\1"…"', signature) if "=" in signature else signature


def hide_credentials(prose: str) -> str:
    """For comments. A secret scanner's full rules cost more than parsing does, so this errs toward hiding."""
    return _CREDENTIAL.sub("…", prose) if _MAY_HOLD_CREDENTIAL.search(prose) else prose
