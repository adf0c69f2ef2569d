"""One reading of every text file, whatever editor saved it."""

import hashlib
import re
from pathlib import Path
from typing import Any

import webencodings

MAX_KEY_PARTS = 50
_LONG_KEY = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_PARTS}}}"""


def decode(data: bytes) -> str:
    """Text with `\\n` line ends. A byte-order mark is honoured, and bytes that are not UTF-8 are replaced."""
    text: str = webencodings.decode(data, webencodings.UTF8)[0]
    return text.replace("\r\n", "\n")


def read_text(path: Path) -> str:
    return decode(path.read_bytes())


def load_toml(text: str) -> dict[str, Any]:
    """Whatever is wrong with the text, the error is a `ValueError`."""
    import tomllib

    if re.search(_LONG_KEY, text):  # The parser's time and memory grow with the square of a key's parts.
        raise ValueError(f"a key has over {MAX_KEY_PARTS} parts")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def content_hash(text: str) -> str:
    """Git's blob id for the text, so a clean file is compared with a commit without reading the commit's copy."""
    data = text.encode()
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
