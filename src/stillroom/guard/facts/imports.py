"""Imports as sites."""

import re
from collections.abc import Iterator

from stillroom.graph.entities import import_rows
from stillroom.guard.facts.naming import OWN
from stillroom.guard.facts.reading import Reading, Site

_RELATIVE = re.compile(r"\.|(super|self)(::|$)")
_SCRIPT_EXTENSION = re.compile(r"\.([cm]?[jt]s)x?$")
_SCRIPT = re.compile(r"(?<!\.d)\.[cm]?[jt]sx?$")


def import_sites(file: Reading) -> Iterator[Site]:
    language = file.unit.language
    for row in import_rows(file.resolver, file.unit):
        line, target, nested = int(row[1] or 1), str(row[5] or ""), row[7]
        module, name, alias, modifiers = str(row[2]), str(row[3]), str(row[4]), str(row[6]).split()
        is_relative = bool(_RELATIVE.match(module))
        member = "" if name in ("*", "default") else name
        if target:
            qualified = f"{target}{OWN}{member}"
        else:
            qualified = module.replace(language.separator or ".", ".").removeprefix("node:") + (member and f".{member}")
        traits = ["kind=import", f"name={qualified}", f"module={module}", f"form={_form(name, modifiers)}"]
        if "dynamic" not in modifiers:
            traits.append("position=function" if nested else "position=top")
        if target:
            traits += f"from={target}", "path=relative" if is_relative else "path=absolute"
        if is_relative and _SCRIPT.search(target):
            extension = _SCRIPT_EXTENSION.search(module)
            traits.append(f"extension={extension[1][-2:] if extension else 'none'}")
        if "type" in modifiers or "inline-type" in modifiers:
            traits.append("types=statement" if "type" in modifiers else "types=inline")
        if alias and "export" not in modifiers and "dynamic" not in modifiers:
            traits.append(f"alias={alias}")
        yield line, traits


def _form(name: str, modifiers: list[str]) -> str:
    special = next((word for word in ("require", "dynamic", "export", "static") if word in modifiers), "")
    return special or {"": "module", "*": "star", "default": "default"}.get(name, "name")
