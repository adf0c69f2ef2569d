"""What a language tells the shared extractor and resolver. `docs/languages.md` has the vocabulary of captures."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from stillroom.syntax.modules import Modules

if TYPE_CHECKING:
    from tree_sitter import Node

    from stillroom.syntax.facts import Expr
    from stillroom.syntax.reader import Reader

Captures = dict[str, list["Node"]]
Form = Callable[["Reader", "Node"], "Expr"]
"""Turns one kind of node into an expression."""
Argument = Callable[["Reader", "Node"], tuple[str, "Node | None"]]
"""Splits one kind of argument into its label and its value."""
Pattern = Callable[["Reader", "Node", "Expr"], Iterable[tuple["Node | None", "Expr"]]]
"""Splits one kind of destructuring pattern, given its value, into smaller patterns with their values."""


class Imported(NamedTuple):
    module: str
    name: str
    alias: str
    modifiers: tuple[str, ...] = ()


def captured_import(reader: Reader, captures: Captures) -> Iterable[Imported]:
    """An import that the query spells out as `@module`, `@name` or `@everything`, and `@alias`."""
    module, name, alias = (reader.captured_text(captures, key) for key in ("module", "name", "alias"))
    yield Imported(module.strip("\"'`<>"), "*" if "everything" in captures else name, alias or name)


@dataclass(frozen=True, eq=False, kw_only=True)
class Language:
    family: str
    """Languages of one family can refer to each other's definitions, and share `modules`."""
    grammar: Callable[[], object]
    query: str
    """The name of its `.scm` file."""
    extra_patterns: str = ""
    prepare: Callable[[bytes], Iterable[bytes]] = lambda source: (source,)
    """Rewritings for the parser that keep every byte in its place. The first that parses cleanly is used, or the last."""

    forms: Mapping[str, Form]
    arguments: Mapping[str, Argument] = field(default_factory=dict)
    patterns: Mapping[str, Pattern] = field(default_factory=dict)
    read_import: Callable[[Reader, Captures], Iterable[Imported]] = captured_import
    modifiers: frozenset[str] = frozenset()
    """The words before a name that are kept as its modifiers."""

    modules: type[Modules] = Modules
    separator: str = ""
    """Between the parts of a qualified name, if an import can reach into a type or a nested module."""
    qualified_names: bool = False
    """A module can be named in code without being imported."""
    lexical_imports: bool = False
    """An import's path starts from a name in scope."""
    parent_module: str = ""
    exports: str = ""
    """The modifier without which a name is private to its file."""
    reexports: bool = False
    """What a module imports can be imported from it."""

    self_names: frozenset[str] = frozenset({"this"})
    super_names: frozenset[str] = frozenset({"super"})
    self_parameter: bool = False
    """A method's first parameter is its receiver."""
    implicit_self: bool = False
    """Members are in scope without a receiver."""
    hoists: bool = False
    """A local is the same variable before its first assignment."""
    methods_apart: bool = False
    """A call never means a field, and a field never a method, of the same name."""
    fields_apart: bool = False
    """The same, among a type's members only."""
    overloads: bool = False
    labels_select: bool = False
    """Argument labels are part of a function's name."""
    merges_types: bool = False
    """Types of one name in one namespace are parts of one type."""
    calls_constructors: bool = False
    """Creating an object is a call of the constructor that fits, rather than of its class."""
    constructor: str = ""
    """The name of constructors, where they are inherited."""
    constructs_by_call: bool = False
    """Calling a capitalised name from outside creates an object of that type."""
    explicit_optionals: bool = False
    """A look-up that can fail gives an optional, which has none of the members of what it holds."""
    generic_calls: bool = True
    """Brackets between a callee and its arguments hold types, and are no subscript."""
    call_member: str = ""
    """The member that runs when an object is called."""
    target_member: str = ""
    """The member type that names what a smart pointer points to."""
    implicit_parameter: str = ""
    """The name of a lambda's first parameter when it declares none."""

    literal_types: Mapping[str, str] = field(default_factory=dict)
    """The type of each kind of literal, and of `LIST` and `MAP`, where code can extend or overload on it."""
    transparent: frozenset[str] = frozenset()
    """Generic types from outside that have the members of their first argument."""
    intrinsics: Mapping[str, str] = field(default_factory=dict)
    """Functions from outside whose result follows from their arguments; see `graph/resolve/library.py`."""
