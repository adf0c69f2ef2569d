"""The user's settings. They come from flags, run config or the environment, and never from a repository."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from stillroom.errors import UsageError

CLAUDE = "claude"
PROSE = "prose"
"""The family of the recipes that hold the wiki's prose, which so are reviewed like any other."""
DEFAULT_MODEL = "claude-sonnet-5-6"
DEFAULT_TOKEN_CAP = 10_000_000


@dataclass(frozen=True)
class Settings:
    model: str = DEFAULT_MODEL
    token_cap: int = DEFAULT_TOKEN_CAP
    """Of input, cached or not, and output together."""
    stage_seconds: int | None = None
    """Takes the place of each stage's own time limit."""

    @classmethod
    def read(cls, model: str | None = None, token_cap: int | None = None) -> "Settings":
        if token_cap is not None and token_cap < 1:
            raise UsageError(f"the token cap is {token_cap}; it must be 1 or more")
        return cls(
            (model or os.environ.get("STILLROOM_MODEL", "")).strip() or DEFAULT_MODEL,
            token_cap or _number("STILLROOM_TOKEN_CAP") or DEFAULT_TOKEN_CAP,
            _number("STILLROOM_STAGE_SECONDS"),
        )


def api_key() -> str:
    key = os.environ.get("ANTHROPIC_API_KEY", "").strip()
    if not key:
        raise UsageError("the Claude analyst needs a key; set ANTHROPIC_API_KEY, or leave out --analyst claude")
    # An HTTP library would quote a key that is no valid header in its error.
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise UsageError("ANTHROPIC_API_KEY holds a space or a character that no key has; copy the key again")
    if (url := os.environ.get("ANTHROPIC_BASE_URL")) is not None and urlsplit(url).scheme not in ("http", "https"):
        raise UsageError("ANTHROPIC_BASE_URL must start with https:// or http://; mend or unset it")
    return key


def _number(variable: str) -> int | None:
    if not (text := os.environ.get(variable, "").strip()):
        return None
    digits = text.replace(",", "").replace("_", "")
    if not digits.isdecimal() or len(digits) > 15 or not int(digits):
        raise UsageError(f"{variable} is {text[:40]!r}; set it to a whole number above 0")
    return int(digits)
