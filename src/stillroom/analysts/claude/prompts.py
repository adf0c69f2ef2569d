"""The words that the model reads, from `data/prompts.toml`."""

import tomllib
from functools import cache
from pathlib import Path


def prompt(name: str, /, **values: object) -> str:
    return _templates()[name].format(**values).strip()


@cache
def _templates() -> dict[str, str]:
    return tomllib.loads((Path(__file__).with_name("data") / "prompts.toml").read_text("utf-8"))
