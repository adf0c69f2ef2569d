"""One reading of every text file, whatever editor saved it."""

import hashlib
from pathlib import Path

import webencodings


def decode(data: bytes) -> str:
    """Text with `\\n` line ends. A byte-order mark is honoured, and bytes that are not UTF-8 are replaced."""
    text: str = webencodings.decode(data, webencodings.UTF8)[0]
    return text.replace("\r\n", "\n")


def read_text(path: Path) -> str:
    return decode(path.read_bytes())


def content_hash(text: str) -> str:
    """Git's blob id for the text, so a clean file is compared with a commit without reading the commit's copy."""
    data = text.encode()
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
