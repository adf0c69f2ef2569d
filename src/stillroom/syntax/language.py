"""What a language tells the shared extractor and resolver. `docs/languages.md` has the vocabulary of captures."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from stillroom.syntax.modules import Modules

if TYPE_CHECKING:
    from tree_sitter import Node

    from stillroom.syntax.facts import Expr, Facts
    from stillroom.syntax.reader import Reader

Captures = dict[str, list["Node"]]
Form = Callable[["Reader", "Node"], "Expr"]
"""Turns one kind of node into an expression."""
Argument = Callable[["Reader", "Node"], tuple[str, "Node | None"]]
"""Splits one kind of argument into its label and its value."""
Pattern = Callable[["Reader", "Node", "Expr"], Iterable[tuple["Node | None", "Expr"]]]
"""Splits one kind of destructuring pattern, given its value, into smaller patterns with their values."""
Refiner = Callable[["Reader", Captures], Iterable[Captures]]
"""Replaces a match by others, where a query cannot reach or name what is meant."""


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
    """The names of its `.scm` files."""
    extra_patterns: str = ""
    prepare: Callable[[bytes], Iterable[bytes]] = lambda source: (source,)
    """Rewritings that keep each name in its place. The first that parses cleanly is used, or else the last."""

    dialect: Callable[[bytes], Language] | None = None
    """Whose grammar and query read a file, where its extension does not say."""
    refiners: Mapping[str, Refiner] = field(default_factory=dict)
    """By the capture that asks for them."""
    finishers: tuple[Callable[[Facts], None], ...] = ()
    """Each adds what the language implies without writing it."""
    bare_calls: bool = False
    """A name that is no local is a call, so `Reader.is_local` must work while calls are read."""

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
    export_statements: bool = False
    """Only what it imports with the modifier `export` can."""
    nested_namespaces: bool = False
    """The modules inside a file's own can be named without their prefix."""
    includes: bool = False
    """All files share one namespace, of which each sees what its `include` imports reach."""
    own_module_name: str = ""
    """What a module calls itself."""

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
    statics_apart: bool = False
    """A type and its instances have different methods, and code in a nested type sees neither's."""
    types_are_values: bool = False
    overloads: bool = False
    converts_arguments: bool = False
    """An argument of the wrong type may still be accepted."""
    trailing_lambdas: bool = False
    """A last lambda skips the parameters with defaults before it."""
    labels_select: bool = False
    """Argument labels are part of a function's name."""
    merges_types: bool = False
    """Types of one name in one namespace are parts of one type."""
    part_modifiers: tuple[str, ...] = ()
    """If there are any, only namespaces and the types with one of these merge; the first marks the main part."""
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
    operators: Mapping[int | str, str] = field(default_factory=dict)
    """The method that takes each kind of part out of an object. Without it, the object stands for its parts."""
    receiver_lambdas: bool = False
    """A function type can say what `this` is inside a lambda."""
    passes_receiver: Mapping[str, str] = field(default_factory=dict)
    """Methods of every object that hand it to a lambda: as its `parameter`, or as `this`."""
    gives_receiver: str = ""
    """A pattern for the methods of every object, or type, that return an object like it."""
    implicit_parameter: str = ""
    """The name of a lambda's first parameter when it declares none."""

    literal_types: Mapping[str, str] = field(default_factory=dict)
    """The type of each kind of literal, and of `LIST` and `MAP`, where code can extend or overload on it."""
    transparent: frozenset[str] = frozenset()
    """Generic types from outside that have the members of their first argument."""
    intrinsics: Mapping[str, str] = field(default_factory=dict)
    """Functions from outside whose result follows from their arguments; see `graph/resolve/library.py`."""
