"""The files that a resolver can reach, each loaded when it is first needed."""

from collections.abc import Callable, Mapping
from functools import cached_property

from stillroom.graph.resolve.unit import Def, Unit
from stillroom.source.manifests import Package
from stillroom.syntax.facts import ROOT, Facts, Summary
from stillroom.syntax.languages import language_for
from stillroom.syntax.modules import Layout, Modules


class Index:
    def __init__(
        self,
        summaries: Mapping[str, Summary],
        load: Callable[[str], Facts],
        packages: list[Package],
        manifests: Mapping[str, str],
    ) -> None:
        self._summaries = summaries
        self._load = load
        self._packages = packages
        self._manifests = manifests
        self.extended_families = {summary.family for summary in summaries.values() if summary.extends}
        self.size = 0
        """How many symbols and calls are loaded."""
        self._units: dict[str, Unit] = {}
        self._modules: dict[str, Modules] = {}
        self._declared: dict[tuple[str, str], dict[str, list[Def]]] = {}

    def unit(self, path: str) -> Unit:
        if path not in self._units:
            facts = self._load(path)
            self._units[path] = Unit(path, language_for(path), facts)
            self.size += len(facts.symbols) + len(facts.calls)
        return self._units[path]

    def unload(self) -> None:
        """Let go of every file. A unit and its definitions refer to each other, so they are taken apart."""
        for unit in self._units.values():
            vars(unit).clear()
        self.size = 0
        self._units.clear()
        self._declared.clear()

    def modules(self, family: str) -> Modules:
        if family not in self._modules:
            declared = {
                path: summary.namespace for path, summary in self._summaries.items() if summary.family == family
            }
            layout = Layout(declared, self._packages, self._manifests)
            self._modules[family] = language_for(next(iter(declared))).modules(layout)
        return self._modules[family]

    def destination(self, importer: str, module: str) -> tuple[str | None, bool]:
        """The module that an import names, and whether it has any files."""
        modules = self.modules(language_for(importer).family)
        key = modules.locate(importer, module)
        return key, key in modules.files

    def units_in(self, family: str, module: str) -> list[Unit]:
        return [self.unit(path) for path in self.modules(family).files.get(module, ())]

    def declared_in(self, family: str, module: str) -> dict[str, list[Def]]:
        """The top-level names of all the files of a module."""
        if (family, module) not in self._declared:
            merged: dict[str, list[Def]] = {}
            for unit in self.units_in(family, module):
                for name, defs in unit.declared[0].items():
                    merged.setdefault(name, []).extend(d for d in defs if d.symbol.label in ("", ROOT + module))
            self._declared[family, module] = merged
        return self._declared[family, module]

    def extensions(self, family: str, type_name: str) -> list[Def]:
        """Whatever adds members to a type of this name, from outside the type's body."""
        paths = self._extending.get((family, type_name), ())
        return [definition for path in paths for definition in self.unit(path).extensions[type_name]]

    @cached_property
    def _extending(self) -> dict[tuple[str, str], list[str]]:
        extending: dict[tuple[str, str], list[str]] = {}
        for path, summary in self._summaries.items():
            for name in summary.extends:
                extending.setdefault((summary.family, name), []).append(path)
        return extending
