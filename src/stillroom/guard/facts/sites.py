"""All the sites of one resolved file. The miner counts these, and the guard judges them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from stillroom.graph.resolve import Resolver
from stillroom.graph.resolve.unit import Unit
from stillroom.guard.facts.declarations import declaration_sites
from stillroom.guard.facts.imports import import_sites
from stillroom.guard.facts.reading import Reading
from stillroom.guard.facts.table import SEPARATOR, Part, Sites
from stillroom.guard.facts.uses import call_sites, construct_sites, reference_sites
from stillroom.syntax.languages import language_name

_GENERATED = ("@Generated", "@javax.annotation.Generated", "[GeneratedCode")


def sites_in(resolver: Resolver, unit: Unit, role: str) -> Iterator[tuple[Part, Sites]]:
    """Tests that sit inside a source file, as Rust's do, are a part of their own."""
    resolver.memo.start_over()
    if any(mark.startswith(_GENERATED) for one in unit.facts.symbols if not one.scope for mark in one.decorators):
        return
    file = Reading(resolver, unit)
    inline_tests = _inline_tests(unit) if role == "source" else ()
    own: Sites = {}
    tests: Sites = {}
    readers = (import_sites, call_sites, construct_sites, reference_sites, declaration_sites)
    with suppress(RecursionError):  # Absurd nesting costs the rest of this one file.
        for line, traits in chain.from_iterable(read(file) for read in readers):
            (tests if line in inline_tests else own).setdefault(SEPARATOR.join(traits).replace("\n", " "), []).append(
                line
            )
    language = language_name(unit.path)
    yield Part(unit.path, language, role), own
    if tests:
        yield Part(unit.path, language, "test"), tests


def _inline_tests(unit: Unit) -> set[int]:
    return {
        line
        for symbol in unit.facts.symbols
        for decorator in symbol.decorators
        if decorator.startswith(("#[cfg(test", "#[cfg(all(test", "#[test]")) or decorator.endswith("::test]")
        for line in range(symbol.line, symbol.end_line + 1)
    }
