"""The types that documentation comments give to code that declares none: JSDoc, PHPDoc and YARD."""

import re

from stillroom.syntax.facts import CALLABLE_KINDS, LIST, MAP, Apply, Either, Expr, Facts, Instance, Symbol
from stillroom.syntax.forms import dotted_path

_TYPE = r"(?:[\w\\?|\[\]$]|<[^<>]*>)+"
_TAG = re.compile(
    r"@(?P<tag>param|returns?|var|type) (?:"
    r"\{(?P<braced>[^{}]+)\}(?: \[?(?P<after_braces>[\w$]+)(?![\w.]))?"
    r"|(?:(?P<before>\w+) )?\[(?P<bracketed>[^\[\]]+)\](?: (?P<after_brackets>\w+))?"
    rf"|(?P<plain>{_TYPE})(?: (?P<variable>\$\w+))?)"
)
_OPTION = re.compile(r"(?:[^|,<>]|<[^<>]*>)+")
_NAMED = re.compile(r"([\w\\:$]+(?:\.\w+)*)(?:\.?<(.*)>)?(\[\])?")
_LISTS = frozenset({"array", "Array", "list", "iterable"})
_SAYS_NOTHING = frozenset({"null", "nil", "undefined", "void", "false", "mixed", "Object", "object", "Function"})


def add_documented_types(facts: Facts) -> None:
    parameters: dict[tuple[int, str], Symbol] = {(s.scope, s.name): s for s in facts.symbols if s.kind == "parameter"}
    for symbol in facts.symbols:
        for tag in _TAG.finditer(symbol.doc) if "@" in symbol.doc else ():
            name = tag["before"] or tag["after_braces"] or tag["after_brackets"] or tag["variable"]
            described = parameters.get((symbol.body, name)) if tag["tag"] == "param" else symbol
            documented = _parsed(tag["braced"] or tag["bracketed"] or tag["plain"])
            if described is None or documented is None:
                continue
            if described.type is None and described.kind in CALLABLE_KINDS:
                # What it is seen to return still counts: a comment can name a type that its file never imports.
                described.values += () if described.values in (("this",), ("self",)) else (Instance(documented),)
            elif described.kind in ("parameter", "property", "variable", *CALLABLE_KINDS) and (
                described.type is None or (type(described.type) is str and described.type in _LISTS)
            ):
                described.type = documented


def _parsed(text: str) -> Expr:
    options = tuple(filter(None, (_option(option.strip(" ?!=")) for option in _OPTION.findall(text))))
    return Either(options) if len(options) > 1 else options[0] if options else None


def _option(text: str) -> Expr:
    if not (found := _NAMED.fullmatch(text)) or found[1] in _SAYS_NOTHING:
        return None
    name, arguments = found[1], tuple(map(_parsed, found[2].split(","))) if found[2] else ()
    named = "Self" if name in ("self", "static", "this", "$this") else dotted_path(re.sub(r"\\|::", ".", name), ".")
    if arguments:
        named = Apply((LIST if len(arguments) == 1 else MAP) if name in _LISTS else named, arguments)
    return Apply(LIST, (named,)) if found[3] else named
