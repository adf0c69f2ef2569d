"""Which of the definitions of one name a file can reach, and which body belongs to a prototype."""

from __future__ import annotations

from collections.abc import Sequence

from stillroom.graph.resolve.memo import Collaborator
from stillroom.graph.resolve.unit import Def, Unit, is_callable, is_static
from stillroom.graph.resolve.values import Named, Value
from stillroom.syntax.facts import dotted
from stillroom.syntax.modules import shared_depth

_PRIVATE_TO_FILE = frozenset({"fileprivate", "private"})


class Linkage(Collaborator):
    def reachable(self, defs: Sequence[Def], user: Unit) -> tuple[Def, ...]:
        """A file's own definitions come first, then the nearest; other files' private ones are left out."""
        if defs and user.language.includes:
            seen = self._included(defs, user)
        else:
            seen = [d for d in defs if _is_shared_with(d, user)]
        if len(seen) > 1:
            seen.sort(key=lambda d: (d.kind == "protocol" and user.language.includes, _distance(d, user)))
        return tuple(seen)

    def seen_from(self, user: Unit, found: Value) -> Value:
        """What was found in a namespace, without what the file cannot reach."""
        if type(found) is not Named:
            return found
        return Named(defs, found.receiver) if (defs := self.reachable(found.defs, user)) else None

    def candidates(self, defs: Sequence[Def], user: Unit) -> list[Def]:
        """The functions that a call chooses among. A prototype, which has the defaults, stands for its body."""
        found = [d for d in defs if is_callable(d) and (d.symbol.owner is None or _is_shared_with(d, user))]
        if len(found) < 2:
            return found
        if not (user.language.part_modifiers or user.language.includes):
            found = [d for d in found if is_signature(d)] or found
            return sorted(found, key=lambda d: d.unit is not user and "foreign" in d.symbol.modifiers)
        bodies = {body for d in found if _is_prototype(d) for body in _bodies(d, found)}
        homes = [d.home for d in found]
        # A subtype's methods stay ahead of those that it inherits.
        return sorted((d for d in found if d not in bodies), key=lambda d: (homes.index(d.home), _distance(d, user)))

    def body(self, function: Def, defs: Sequence[Def], user: Unit) -> Def:
        """Where the code of a function is written."""
        if is_signature(function):
            beside = (d for d in defs if d.unit is function.unit and d.symbol.scope == function.symbol.scope)
            return next((d for d in beside if is_callable(d) and not is_signature(d)), function)
        if "prototype" not in function.symbol.modifiers:
            return function.written if function.symbol.owner else function
        return min(
            _bodies(function, defs),
            key=lambda d: (d.unit is not function.unit, _distance(d, user), _distance(d, function.unit)),
            default=function,
        )

    def _included(self, defs: Sequence[Def], user: Unit) -> list[Def]:
        files = self.once((user, "included"), self._closure, user) or ()
        seen = [d for d in defs if d.unit.path in files]
        if len(seen) == 1 and "conditional" in seen[0].symbol.modifiers and not seen[0].symbol.name.isupper():
            return []  # A macro that only some builds have stands in for a function from outside.
        if any(map(_is_prototype, seen)):
            linked = (d for d in defs if d.kind in ("function", "method") and not _is_prototype(d) and not is_static(d))
            return seen + [d for d in linked if d.unit.path not in files]
        # A type needs only to be announced, or is loaded on demand; so one that has no namesake is the one meant.
        others = [d for d in defs if not is_callable(d) and not is_static(d)]
        distinct = {self.resolver.members.canonical(d) for d in others if d.kind != "protocol"} if not seen else ()
        return seen or (others if len(distinct) < 2 else [])

    def _closure(self, user: Unit) -> set[str]:
        found, waiting = {user.path}, [user.path]
        while waiting:
            fresh = set(self.once((path := waiting.pop(), "includes"), self._includes, path) or ()) - found
            found |= fresh
            waiting += fresh
        return found

    def _includes(self, path: str) -> list[str]:
        index = self.resolver.index
        names = [imported.module for imported in index.unit(path).facts.imports if "include" in imported.modifiers]
        return [found for name in names if (found := index.destination(path, name)[0])]


def is_signature(function: Def) -> bool:
    """Whether it only describes one way to call the function of that name that follows it."""
    symbol = function.symbol
    return "signature" in symbol.modifiers or (
        bool(symbol.decorators) and any(d.endswith("overload") for d in symbol.decorators)
    )


def _is_shared_with(definition: Def, user: Unit) -> bool:
    return definition.unit is user or _PRIVATE_TO_FILE.isdisjoint(definition.symbol.modifiers)


def _distance(definition: Def, user: Unit) -> int:
    return -shared_depth(definition.unit.path, user.path)


def _is_prototype(definition: Def) -> bool:
    return "prototype" in definition.symbol.modifiers


def _bodies(prototype: Def, defs: Sequence[Def]) -> list[Def]:
    def types(function: Def) -> list[str]:
        return [dotted(parameter.symbol.type).rpartition(".")[2] for parameter in function.parameters]

    alike = [d for d in defs if d.kind != "macro" and is_callable(d) and len(d.parameters) == len(prototype.parameters)]
    alike = [d for d in alike if d.home == prototype.home]
    # The two may spell a type differently, which matters only among overloads.
    is_overloaded = any(_is_prototype(d) and types(d) != types(prototype) for d in alike)
    bodies = [d for d in alike if not _is_prototype(d)]
    return [d for d in bodies if types(d) == types(prototype)] or ([] if is_overloaded else bodies)
