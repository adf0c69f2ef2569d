"""Which declared package an import from outside the repository comes from, with nothing installed."""

import re
import sys
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from stillroom.source.manifests import Dependency
from stillroom.syntax.modules import shared_depth

EXACT = frozenset({"python", "npm", "go", "pub"})
"""Ecosystems where an import names its package, so that its absence on either side means something."""
_REMEMBERED = 50_000
_NPM_NAME = re.compile(r"(?:@[\w.-]+/)?\w[\w.-]*(?=/|$)")
_WORD = re.compile(r"[a-z0-9]+")


class _Names(msgspec.Struct):
    node_builtins: frozenset[str]
    python_builtins: frozenset[str]
    python_distributions: dict[str, list[str]]


@cache
def _names() -> _Names:
    return msgspec.toml.decode(Path(__file__).with_name("data").joinpath("imports.toml").read_bytes(), type=_Names)


def package_named(ecosystem: str, module: str) -> str | None:
    """The package that an import seems to name; none for the standard library and for the project's own paths."""
    match ecosystem:
        case "python":
            top = module.partition(".")[0]
            is_builtin = top in sys.stdlib_module_names or top in _names().python_builtins or top.startswith("_")
            return None if is_builtin else top
        case "npm":
            found = _NPM_NAME.match(module)
            return found[0] if found and found[0] not in _names().node_builtins else None
        case "go":
            return "/".join(module.split("/")[:3]) if "." in module.partition("/")[0] else None
        case "pub":
            return module.removeprefix("package:").partition("/")[0] if module.startswith("package:") else None
        case "cargo":
            return module.lstrip(":").partition(":")[0]
    return None if module.startswith(("java.", "kotlin.")) else module


def providers(ecosystem: str, module: str, declared: Iterable[Dependency]) -> list[str]:
    """The names of the dependencies that fit an import best."""
    if ecosystem in ("npm", "pub", "cargo"):  # Only the start of the import matters, so that more fits are remembered.
        module = package_named(ecosystem, module) or ""
    fits = {needed.name: _fit(ecosystem, module, needed.name) for needed in declared}
    best = max(fits.values(), default=0)
    return [name for name, fit in fits.items() if fit == best] if best else []


@lru_cache(maxsize=_REMEMBERED)
def _fit(ecosystem: str, module: str, name: str) -> int:
    if ecosystem == "go":
        return len(name) if f"{module}/".startswith(f"{name}/") else 0
    if ecosystem in ("npm", "pub"):
        return int(name in (module, "@types/" + module.removeprefix("@").replace("/", "__")))
    imported, offered = _words(module), _words(name)
    if ecosystem == "cargo":
        return int(imported == offered)
    shared = shared_depth("/".join(imported), "/".join(offered))
    if ecosystem == "python":
        known = _names().python_distributions.get(module.partition(".")[0], ())
        plain = re.sub(r"^(python|py|django)|(python|py)$", "", "".join(offered))
        is_whole = shared == len(offered) or "-".join(offered) in known
        return 2 * len(offered) + 1 if is_whole else 2 * shared or int(plain == "".join(_words(module.split(".")[0])))
    if ecosystem in ("maven", "gradle"):
        # A library's packages start with its group, or else with its publisher, and mention its name.
        group, _, artifact = name.partition(":")
        mentions = len(set(_words(artifact)) & set(imported) - {"core", "api", "common", "java"})
        related = shared >= max(2, len(_words(group))) or (mentions and (shared >= 2 or group == artifact))
        return shared + mentions if related else 0
    return shared if shared == len(offered) else 0


@lru_cache(maxsize=_REMEMBERED)
def _words(name: str) -> list[str]:
    return _WORD.findall(name.lower())
