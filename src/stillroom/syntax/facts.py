"""What one source file says, in the same terms for every language. Positions are byte offsets; lines count from 1."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

import msgspec


class Fact(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    pass


class Member(Fact, tag_field="form", tag=0):
    """`owner.name`, whichever way the language spells it."""

    owner: Expr
    name: str


class Result(Fact, tag_field="form", tag=1):
    """What `Facts.calls[call]` returns."""

    call: int


class Apply(Fact, tag_field="form", tag=2):
    """`base[arguments]`: a generic type, or a subscript. Arrays, maps and tuples have the bases below."""

    base: Expr
    arguments: tuple[Expr, ...]


class Part(Fact, tag_field="form", tag=3):
    """Something taken out of a value: `how` is a tuple position, or one of the words below."""

    of: Expr
    how: int | str


class Instance(Fact, tag_field="form", tag=4):
    """A value whose type is spelled out: a cast or a composite literal."""

    type: Expr


class Either(Fact, tag_field="form", tag=5):
    """A union type, or a value that comes from one of several branches."""

    options: tuple[Expr, ...]


class Literal(Fact, tag_field="form", tag=6):
    kind: str
    """`string`, `template` (a string with values in it), `number`, `boolean` or `null`."""
    text: str = ""
    """A number as written. A string keeps only its shape (`redact.string_shape`), since it could be a secret."""


class Defined(Fact, tag_field="form", tag=7):
    """A lambda, anonymous class or object literal: `Facts.symbols[symbol]`."""

    symbol: int


class FunctionType(Fact, tag_field="form", tag=8):
    parameters: tuple[Expr, ...]
    returns: Expr
    receiver: Expr = None
    """What `this` is inside a lambda of this type."""


class Operation(Fact, tag_field="form", tag=9):
    """`left operator right`."""

    operator: str
    left: Expr
    right: Expr


Expr: TypeAlias = (
    str | Member | Result | Apply | Part | Instance | Either | Literal | Defined | FunctionType | Operation | None
)
"""A type or a value. A string is a name, and None is anything that is not modelled."""

LIST, MAP, TUPLE = "[]", "{}", "()"
ELEMENT, KEY, AWAITED, UNWRAPPED, ENTERED = "element", "key", "awaited", "unwrapped", "entered"
INDEXED = "indexed"
"""`value[…]`, where a pointer to one thing and to many are the same type."""
ROOT = "::"
"""As the owner of a member: the global namespace."""
EXPECTED = "."
"""As the owner of a member: the type that the expression's place asks for."""
TYPE_OF = "typeof"
"""In a type: the type of the value."""
PROTOCOL = "protocol"
"""In a type: the protocol of that name, where a class can have the same one."""

TYPE_KINDS = frozenset({"class", "struct", "enum", "protocol", "extension", "alias", "object"})
CALLABLE_KINDS = frozenset({"function", "method", "constructor", "lambda", "macro"})
LOCAL_KINDS = frozenset({"local", "parameter", "generic"})


class Scope(Fact):
    """Scope 0 is the file."""

    parent: int
    symbol: int = -1
    """The definition whose body this is; -1 for the file and for a block."""
    kind: str = "block"
    """For a block: `block`, or what the language's query calls it, such as `catch` or `loop`."""
    line: int = 1
    end_line: int = 1


class Symbol(Fact):
    """Anything that a file names. Lambdas, anonymous classes and object literals have an empty name."""

    name: str
    kind: str
    """One of the three sets of kinds above, or `namespace`, `property` or `variable`."""
    line: int
    scope: int
    at: int
    """Where the name starts to be visible, for a local."""
    type: Expr = None
    """Its declared type; for a callable, that of its result; for an alias or a generic, what it stands for."""
    values: tuple[Expr, ...] = ()
    """What it is given; for a callable with no declared type, what it returns."""
    modifiers: tuple[str, ...] = ()
    body: int = -1
    """The scope that it opens."""
    end_line: int = 0
    signature: str = ""
    doc: str = ""
    decorators: tuple[str, ...] = ()
    """Decorators, annotations, attributes and struct tags, as written."""
    supertypes: tuple[Expr, ...] = ()
    owner: Expr = None
    """The type that it belongs to, when it is declared outside that type's body."""
    label: str = ""
    """A parameter's name at the call, where that differs from its name in the body.

    In a file that fills several namespaces, a top-level symbol's own, after `ROOT`."""
    until: int = 0
    """For a variable that a test narrows to a type: where that ends."""


class Import(Fact):
    module: str
    """As written: `..db`, `./db.js`, `java.util`, `crate::db`."""
    name: str
    """What is taken from the module: empty for the module itself, `*` for everything."""
    alias: str
    """The name that it gets here; empty if it binds none."""
    line: int
    scope: int
    modifiers: tuple[str, ...] = ()
    """Among them `type` (a type-only statement), `inline-type`, `static`, `export`, `dynamic` and `include`."""


class Call(Fact):
    """Calls are listed inner first, so a `Result` always points backwards."""

    callee: Expr
    name: str
    line: int
    scope: int
    at: int
    arguments: tuple[Expr, ...] = ()
    labels: tuple[str, ...] = ()
    """Each argument's keyword, `*` for a spread; empty when no argument has either."""
    kind: str = "call"
    """`call`, `new`, `macro` or `element` (JSX)."""


class Construct(Fact):
    """A use of a language feature that a convention could be about: `@construct.NAME` in a query."""

    name: str
    line: int
    scope: int
    subject: Expr = None
    """What is raised, caught, read or locked, where the query captures it."""


class Facts(Fact):
    scopes: list[Scope]
    symbols: list[Symbol]
    imports: list[Import]
    calls: list[Call]
    constructs: list[Construct]
    namespace: str = ""
    """The package or namespace that the file declares, in a form that only its language's `Modules` interprets."""
    has_errors: bool = False


class Summary(Fact):
    """The little that must be known of every file to resolve any one of them."""

    family: str
    namespace: str = ""
    extends: tuple[str, ...] = ()
    """The names of the types that it adds members to."""
    has_errors: bool = False
    failure: str = ""
    """Why it could not be parsed at all."""


def dotted(expression: Expr) -> str:
    """`a.b.c` for a chain of names, without type arguments; empty for anything else."""
    match expression:
        case str():
            return expression
        case Member(owner, name) if owner == ROOT:
            return name
        case Member(owner, name):
            prefix = dotted(owner)
            return f"{prefix}.{name}" if prefix else ""
        case Apply(base, _) | Instance(base) | Part(base, "typeof" | "protocol"):
            return dotted(base)
    return ""


def extended_name(symbol: Symbol) -> str:
    """The bare name of the type that an extension, or a method declared apart from its type, adds to."""
    return dotted(symbol.owner).rpartition(".")[2] if symbol.owner is not None else ""


def filed_under(symbol: Symbol) -> str:
    """The name by which a symbol is found from anywhere, with no import: its type's, or a macro's own."""
    return f"{symbol.name}!" if symbol.kind == "macro" else extended_name(symbol)


def parts_of(expression: Expr) -> tuple[Expr, ...]:
    """The expressions directly inside one."""
    match expression:
        case Member(inner, _) | Part(inner, _) | Instance(inner):
            return (inner,)
        case Apply(first, rest) | FunctionType(rest, first, None):
            return (first, *rest)
        case FunctionType(parameters, returns, receiver):
            return (returns, *parameters, receiver)
        case Either(options):
            return options
        case Operation(_, left, right):
            return (left, right)
    return ()


def names_in(expression: Expr) -> Iterator[str]:
    """The names that an expression starts from."""
    if isinstance(expression, str):
        yield expression
    for part in parts_of(expression):
        yield from names_in(part)
