"""Imports as sites."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from stillroom.graph.entities import import_rows
from stillroom.graph.resolve.names import Want
from stillroom.graph.resolve.unit import Def
from stillroom.graph.resolve.values import Named
from stillroom.guard.facts.naming import OWN
from stillroom.guard.facts.reading import Reading, Site
from stillroom.syntax.facts import Import

_RELATIVE = re.compile(r"\.|(super|self)(::|$)")
_SCRIPT_EXTENSION = re.compile(r"\.([cm]?[jt]s)x?$")
_SCRIPT = re.compile(r"(?<!\.d)\.[cm]?[jt]sx?$")
_BARREL = re.compile(r"(^|/)(index\.[cm]?[jt]sx?|__init__\.py)$")


def import_sites(file: Reading) -> Iterator[Site]:
    language = file.unit.language
    by_name = {(one.module, one.name): one for one in file.facts.imports}
    on_top = Counter(one.name for one in file.facts.imports if one.name and one.name == one.alias and not one.scope)
    for row in import_rows(file.resolver, file.unit):
        line, target, nested = int(row[1] or 1), str(row[5] or ""), row[7]
        module, name, alias, modifiers = str(row[2]), str(row[3]), str(row[4]), str(row[6]).split()
        is_relative = bool(_RELATIVE.match(module))
        member = "" if name in ("*", "default") else name
        if target:
            qualified = f"{target}{OWN}{member}"
        else:
            qualified = module.replace(language.separator or ".", ".").removeprefix("node:") + (member and f".{member}")
        # A name that is sought in two places, by the version of Python or of a library, shows no preference.
        form = "fallback" if language.family == "python" and on_top[name] > 1 else _form(name, modifiers)
        traits = ["kind=import", f"name={qualified}", f"module={module}", f"form={form}"]
        if "dynamic" not in modifiers:
            traits.append("position=function" if nested else "position=top")
        if target:
            traits += f"from={target}", "path=relative" if is_relative else "path=absolute"
            traits += ["path=parent"] if module.startswith("..") else []
            if member and language.family in ("python", "javascript"):
                traits += _origin_traits(file, by_name[module, name], target)
        elif language.family == "python":
            traits.append(f"origin={'standard' if module.partition('.')[0] in sys.stdlib_module_names else 'library'}")
        if is_relative and _SCRIPT.search(target):
            extension = _SCRIPT_EXTENSION.search(module)
            traits.append(f"extension={extension[1][-2:] if extension else 'none'}")
        if "type" in modifiers or "inline-type" in modifiers:
            traits.append("types=statement" if "type" in modifiers else "types=inline")
        elif "types=unmarked" not in traits:
            traits.append("types=none")
        if alias and "export" not in modifiers and "dynamic" not in modifiers:
            traits.append(f"alias={alias}")
        yield line, traits


def _origin_traits(file: Reading, imported: Import, target: str) -> Iterator[str]:
    """Of one of the repository's own names. One barrel that gathers another says nothing."""
    if not _BARREL.search(target):
        yield "origin=module"
    elif not _BARREL.search(file.unit.path) and any(one.unit.path != target for one in _definitions(file, imported)):
        yield "origin=barrel"
    if not imported.modifiers and file.unit.path.endswith((".ts", ".tsx", ".mts")):
        kinds = {one.kind for one in _definitions(file, imported)}
        if kinds and kinds <= {"protocol", "alias"}:
            yield "types=unmarked"


def _definitions(file: Reading, imported: Import) -> Sequence[Def]:
    """A value, if there is one of that name, or else a type."""
    names = file.resolver.names
    found = names.target(file.unit, imported) or names.target(file.unit, imported, Want.TYPE)
    return found.defs if type(found) is Named else ()


def _form(name: str, modifiers: list[str]) -> str:
    special = next((word for word in ("require", "dynamic", "export", "static") if word in modifiers), "")
    return special or {"": "module", "*": "star", "default": "default"}.get(name, "name")
