"""The languages, each one query and one module. A module is imported only when a file needs it."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stillroom.syntax.language import Language

# A language's name, the module that holds its `DIALECTS` or its `LANGUAGE`, and its file extensions.
_REGISTRY = (
    ("python", "python", "py pyi"),
    ("typescript", "typescript", "ts tsx mts cts"),
    ("javascript", "typescript", "js jsx mjs cjs"),
    ("vue", "typescript", "vue"),
    ("svelte", "typescript", "svelte"),
    ("go", "go", "go"),
    ("java", "java", "java"),
    ("swift", "swift", "swift"),
    ("rust", "rust", "rs"),
    ("kotlin", "kotlin", "kt"),
    ("csharp", "csharp", "cs"),
    ("php", "php", "php"),
    ("ruby", "ruby", "rb rake"),
    ("dart", "dart", "dart"),
    ("c", "c", "c h"),
    ("cpp", "cpp", "cc cpp cxx hh hpp hxx"),
    ("objc", "objc", "m mm"),
)
BY_EXTENSION = {extension: entry for entry in _REGISTRY for extension in entry[2].split()}

LANGUAGE_NAMES = tuple(name for name, _, _ in _REGISTRY)


def language_name(path: str) -> str:
    """Empty for a file in no language that we read."""
    _, dot, extension = path.rpartition(".")
    entry = BY_EXTENSION.get(extension.lower()) if dot else None
    return entry[0] if entry else ""


def language_for(path: str) -> Language:
    return _load(path.rpartition(".")[2].lower())


@cache
def _load(extension: str) -> Language:
    module = import_module(f"{__name__}.{BY_EXTENSION[extension][1]}")
    language: Language = getattr(module, "DIALECTS", {}).get(extension, module.LANGUAGE)
    return language
