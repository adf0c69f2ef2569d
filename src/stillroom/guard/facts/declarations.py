"""Types, functions, fields and the file itself as sites, with the decorators, supertypes and annotations on them."""

import re
from collections.abc import Iterator

from stillroom.graph.resolve.unit import Def, is_callable
from stillroom.guard.facts.naming import UNKNOWN, case_of, name_of, words_in
from stillroom.guard.facts.reading import Reading, Site
from stillroom.guard.facts.uses import message_traits
from stillroom.syntax.facts import TYPE_KINDS, Apply, Either, Expr, Literal, Symbol, dotted, extended_name

_KINDS = {
    **dict.fromkeys(("class", "struct", "enum", "protocol", "object", "alias"), "type"),
    **dict.fromkeys(("function", "method", "constructor", "macro"), "function"),
    "property": "field",
    "variable": "variable",
}
_VISIBILITIES = {
    **dict.fromkeys(("public", "pub", "export", "open"), "public"),
    **dict.fromkeys(("private", "fileprivate", "protected"), "private"),
    **dict.fromkeys(("internal", "pub(crate)", "pub(super)"), "internal"),
}
_UNWRITTEN = frozenset({"assigned", "implied"})
"""The modifiers of what has no declaration of its own in the source."""
_LOADED_BY_TOOLS = re.compile(r"\.(config|d)\.\w+$|/(page|layout|loading|error|not-found)\.[jt]sx$")
"""These have no choice but to export a default."""
_TAG = re.compile(r'(\w+):"([^",]*)')
_FIRST_STRING = re.compile(r'\(\s*"((?:[^"\\]|\\.)*)"')
_FIRST_WORDS = re.compile(r"\(\s*([\w:]+(?:\s*,\s*[\w:]+)*)\s*[,)]")
_KEYWORD = re.compile(r"[(,]\s*([a-zA-Z_]\w*)\s*[=:][^=:]")
_OPTION = re.compile(r"[(,]\s*([a-z_]+)\s*(?=[,)=(])")
"""Rust's attributes take bare words too."""
_RECEIVER = re.compile(r"func \((\w+) ")
_DIRECTIVE = re.compile(r"(?<!\S)(?:\+?[a-z]+:[a-z]+|@[A-Z][a-z]+)(?=[\s:]|$)")
"""What Go's tools read in a doc comment."""
_SENTENCE = re.compile(r"[A-Z][^.<>@]{25,160}\.")
_DOCSTRING = re.compile(r"(?P<sphinx>:param )|(?P<google>Args: )|(?P<numpy>Parameters ---)")
_DEPRECATED = re.compile(
    r"@[dD]eprecated|^Deprecated:|\. Deprecated:|\.\. deprecated::|#\[deprecated|\[Obsolete|, deprecated\b"
)


def declaration_sites(file: Reading) -> Iterator[Site]:
    unit = file.unit
    calls = _calls_by_function(file)
    folders = [f"folder={name}" for name in dict.fromkeys(unit.path.split("/")[:-1])]
    for definition in unit.defs:
        symbol = definition.symbol
        if symbol.type is not None and unit.language.family == "python":
            yield from _annotation_sites(file, symbol)
        kind = _KINDS.get(symbol.kind)
        is_overload = symbol.decorators and symbol.decorators[0].endswith("overload")  # Only a signature.
        if (
            not kind
            or definition.index not in unit.entities
            or is_overload
            or _UNWRITTEN.intersection(symbol.modifiers)
        ):
            continue
        kind = "field" if "case" in symbol.modifiers else kind
        holder = definition.holder
        traits = _common_traits(file, symbol, kind, holder)
        for decorator in symbol.decorators:
            yield from _decorator_sites(file, symbol, decorator, traits)
        if "export" in symbol.modifiers and kind != "type" and not _LOADED_BY_TOOLS.search(unit.path):
            is_default = "default" in symbol.modifiers or symbol.name == "default"
            yield symbol.line, ["kind=construct", "name=<default-export>" if is_default else "name=<named-export>"]
        if kind == "type":
            traits += folders
            yield from _supertype_sites(file, definition, traits)
        elif kind == "function":
            traits += _signature_traits(file, definition)
            traits += ["calls=" + name for name in calls.get(definition.index, ())]
            if "synchronized" in symbol.modifiers:
                yield symbol.line, ["kind=construct", "name=<lock-this>"]
        elif symbol.type is not None and (held := file.type_name(symbol.type, symbol.scope)):
            traits.append(f"returns={held}")
        if kind == "variable" and len(symbol.values) == 1 and _is_constant(symbol.values[0]):
            traits.append("modifier=literal")
        yield symbol.line, traits
    yield 1, _file_traits(file)


def _is_constant(value: Expr) -> bool:
    return type(value) is Literal and value.kind in ("string", "number")


def _common_traits(file: Reading, symbol: Symbol, kind: str, holder: Def | None) -> list[str]:
    owner = extended_name(symbol) or (
        holder.symbol.name or extended_name(holder.symbol) if holder and holder.kind in TYPE_KINDS else ""
    )
    level = "member" if owner else "top" if holder is None or holder.kind == "namespace" else "nested"
    traits = [f"kind={kind}", f"form={symbol.kind}", f"level={level}", f"visibility={_visibility(file, symbol)}"]
    if kind in ("type", "function"):
        traits += f"declares={symbol.name}", "documented=yes" if symbol.doc else "documented=no"
        if words := words_in(symbol.name):
            traits += f"prefix={words[0]}", f"suffix={words[-1]}"
        if file.unit.language.family == "go":
            traits += [f"says={directive}" for directive in dict.fromkeys(_DIRECTIVE.findall(symbol.doc))]
    if case := case_of(symbol.name):
        traits.append(f"case={case}")
    if file.unit.language.family == "javascript" and (style := _script_style(symbol, level)):
        traits.append(f"style={style}")
    elif symbol.doc and file.unit.language.family == "python" and (found := _DOCSTRING.search(symbol.doc)):
        traits.append(f"style={found.lastgroup}")
    if owner and (words := words_in(owner)):
        traits.append(f"holder={words[-1]}")
    traits += [f"modifier={word}" for word in symbol.modifiers]
    if any(
        _DEPRECATED.search(text) for text in (symbol.doc, *symbol.decorators) if "eprecated" in text or "Obs" in text
    ):
        traits.append("modifier=deprecated")
    return traits


def _script_style(symbol: Symbol, level: str) -> str:
    if level == "member":
        return "hash" if symbol.name.startswith("#") else "keyword" if "private" in symbol.modifiers else ""
    return "arrow" if "variable" in symbol.modifiers else "keyword"


def _visibility(file: Reading, symbol: Symbol) -> str:
    family = file.unit.language.family
    if family == "go":
        return "public" if symbol.name[:1].isupper() else "private"
    if symbol.name.startswith("#"):
        return "private"
    if family in ("python", "dart"):
        return "private" if symbol.name.startswith("_") else "public"
    unmarked = "public" if file.unit.path.endswith((".kt", ".rb", ".php")) else "default"
    return next((_VISIBILITIES[word] for word in symbol.modifiers if word in _VISIBILITIES), unmarked)


def _decorator_sites(file: Reading, symbol: Symbol, decorator: str, traits: list[str]) -> Iterator[Site]:
    if decorator.startswith("`"):
        traits += [f"tag={key}:{case}" for key, value in _TAG.findall(decorator) if (case := case_of(value))]
    elif name := file.decorator_name(decorator, symbol.scope):
        traits.append(f"decorator={name}")
        own = ["kind=decorator", f"name={name}"]
        if message := _FIRST_STRING.search(decorator):
            own += [f"case={case}"] if (case := case_of(message[1])) else message_traits(message[1])
        elif listed := _FIRST_WORDS.search(decorator):
            words = [word.strip() for word in listed[1].split(",")]
            own += [f"argument={word}" for word in words]
            traits += [f"decorator=derive({word})" for word in words if name == "derive"]
        if name != "derive":
            keywords = (_OPTION if decorator.startswith("#") else _KEYWORD).findall(decorator)
            own += [f"keyword={word}" for word in keywords]
            traits += [f"decorator={name}({word})" for word in keywords]
        yield symbol.line, own


def _supertype_sites(file: Reading, definition: Def, traits: list[str]) -> Iterator[Site]:
    symbol, members = definition.symbol, file.resolver.members
    direct = list(filter(None, (file.type_name(base, symbol.body) for base in symbol.supertypes)))
    for name in direct:
        yield symbol.line, ["kind=supertype", f"name={name}"]
    if symbol.kind != "alias":
        inherited = filter(None, map(name_of, members.lineage(definition)))
        traits += [f"extends={name}" for name in dict.fromkeys((*direct, *inherited))]
        has_fields = file.unit.language.self_parameter  # Elsewhere a shared field says little.
        defined = (
            name for name, found in members.own(definition).items() if has_fields or any(map(is_callable, found))
        )
        traits += [f"defines={name}" for name in defined if not name.startswith("test")]
    traits += [f"says={sentence}" for sentence in _SENTENCE.findall(symbol.doc)]


def _signature_traits(file: Reading, definition: Def) -> Iterator[str]:
    symbol, scope = definition.symbol, definition.header_scope
    parameters = [one.symbol for one in definition.parameters if one.symbol.name not in file.unit.language.self_names]
    taken = [file.type_name(one.type, scope) if one.type is not None else "" for one in parameters]
    yield from (f"takes={name}" for name in dict.fromkeys(taken) if name)
    if symbol.name.startswith("test_"):
        yield from (f"fixture={one.name}" for one in parameters)
    if symbol.owner is not None and (receiver := _RECEIVER.match(symbol.signature)):
        yield f"receiver={receiver[1]}"
    if _is_static(file, symbol):
        yield "modifier=static"
    if taken and taken[0]:
        yield f"first={taken[0]}"
    if symbol.type is not None and (returned := file.type_name(symbol.type, scope)):
        yield f"returns={returned}"
    if symbol.kind != "constructor" and symbol.name != file.unit.language.constructor:
        yield "typed=no" if symbol.type is None and not symbol.supertypes else "typed=yes"
    if parameters and file.unit.language.family == "python":
        is_bare = any(one.type is None and "variadic" not in one.modifiers for one in parameters)
        yield "parameters=bare" if is_bare else "parameters=typed"


def _is_static(file: Reading, symbol: Symbol) -> bool:
    """For the languages that have no keyword for it."""
    if file.unit.language.family == "rust":
        return symbol.kind == "method" and not re.search(r"\([^,)]*\bself\b", symbol.signature)
    return "@staticmethod" in symbol.decorators or "@classmethod" in symbol.decorators


def _calls_by_function(file: Reading) -> dict[int, dict[str, None]]:
    """What each named function calls, in its lambdas too."""
    owners = [-1]
    for scope in file.facts.scopes[1:]:
        owners.append(scope.symbol if scope.symbol in file.unit.entities else owners[scope.parent])
    calls: dict[int, dict[str, None]] = {}
    for call, name in zip(file.facts.calls, file.callees, strict=True):
        if name and not name.startswith(UNKNOWN):
            calls.setdefault(owners[call.scope], {})[name] = None
    return calls


def _annotation_sites(file: Reading, symbol: Symbol) -> Iterator[Site]:
    written = symbol.type
    if type(written) is Either:
        is_optional = any(type(option) is Literal for option in written.options)
        yield symbol.line, ["kind=annotation", "name=<optional-union>" if is_optional else "name=<union>"]
    elif type(written) is Apply and dotted(written).rpartition(".")[2].isidentifier():
        yield symbol.line, ["kind=annotation", f"name={file.type_name(written, symbol.scope)}"]


def _file_traits(file: Reading) -> list[str]:
    traits = ["kind=file"]
    if case := case_of(file.unit.path.rpartition("/")[2].partition(".")[0].removeprefix("test_").removesuffix("_test")):
        traits.append(f"case={case}")
    if file.unit.language.family == "python" and any(symbol.type is not None for symbol in file.facts.symbols):
        is_postponed = any(imported.module == "__future__" for imported in file.facts.imports)
        traits.append("annotations=postponed" if is_postponed else "annotations=evaluated")
    if file.unit.path.endswith("_test.go"):
        traits.append("style=external" if file.facts.namespace.endswith("_test") else "style=internal")
    return traits
