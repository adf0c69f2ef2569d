"""Calls, language constructs and references as sites."""

import re
from collections.abc import Iterator

from stillroom.guard.facts.naming import case_of, words_in
from stillroom.guard.facts.reading import Reading, Site
from stillroom.syntax.facts import (
    Apply,
    Call,
    Construct,
    Defined,
    Either,
    Expr,
    Instance,
    Literal,
    Member,
    Operation,
    Result,
    dotted,
)

_ARGUMENTS_READ = 3
_OCTAL = re.compile(r"0(o?)[0-7]{3,4}")
_SEVERAL_SENTENCES = re.compile(r"[.!?:] +A|[.!?] |\\n|\n")
_AMBIENT = re.compile(r"os\.environ|process\.env|sys\.std(?:out|err)|ProcessInfo\.processInfo\.environment|ENV$")
_FILE_OPENERS = ("open", "pathlib.Path.open")
_ALL_ERRORS = (None, "Exception", "BaseException", "Throwable")
_ERROR_NAME = re.compile(r"err|\w+Err")


def call_sites(file: Reading) -> Iterator[Site]:
    caught, has_static_imports = file.caught, file.unit.path.endswith(".java")
    for call, name in zip(file.facts.calls, file.callees, strict=True):
        if not name:
            continue
        traits = ["kind=call", "name=" + name]
        if has_static_imports and type(call.callee) is str:
            traits.append("path=bare")
        if call.labels:
            traits += ["keyword=" + label for label in call.labels if label]
        if call.arguments:
            _describe_arguments(file, call, traits)
        if (name in _FILE_OPENERS or call.name in ("read_text", "write_text")) and _opens_text(call):
            traits.append("argument=mode:text")
        if call.scope in caught:
            traits.append("inside=catch")
            if cause := _cause(file, call, caught[call.scope]):
                traits.append(f"cause={cause}")
        yield call.line, traits
        if call.name == "assert!" and call.arguments and _searches_text(file, call.arguments[0]):
            yield call.line, ["kind=construct", "name=<assert-contains>"]


def _searches_text(file: Reading, condition: Expr) -> bool:
    call = file.facts.calls[condition.call] if type(condition) is Result else None
    return call is not None and call.name == "contains" and any(type(one) is Literal for one in call.arguments)


def message_traits(shape: str) -> list[str]:
    """How a message starts and ends. A word in capitals, a placeholder or a second sentence says nothing."""
    if " " not in shape:
        return []
    traits = []
    word = shape.partition(" ")[0].rstrip(":,")
    if word.isalpha() and (word.islower() or word.istitle()):
        traits.append("starts=lower" if word.islower() else "starts=upper")
    if not _SEVERAL_SENTENCES.search(shape) and not shape.endswith(("..", " ", ":", "?", "!")):
        traits.append("ends=period" if shape.endswith(".") else "ends=bare")
    return traits


def _describe_arguments(file: Reading, call: Call, traits: list[str]) -> None:
    has_message = False
    for position, argument in enumerate(call.arguments):
        label = call.labels[position] if call.labels else ""
        if type(argument) is Literal and argument.kind == "string" and (case := case_of(argument.text)):
            traits.append(f"case={case}")
        if type(argument) is not Literal or (position >= _ARGUMENTS_READ and not label):
            if position == 0 and type(argument) is Operation and type(argument.left) is Literal:
                traits += ["text=joined"] if " " in argument.left.text else []
            elif type(argument) is Member and argument.name[:1].isupper() and (constant := _constant(file, argument)):
                traits.append(f"argument={label or position + 1}:{constant}")
            continue
        text = argument.text
        if argument.kind == "number":
            traits.append(f"argument={label or position + 1}:{text}")
            if octal := _OCTAL.fullmatch(text):
                traits.append(f"octal=0{octal[1]}")
        elif argument.kind == "boolean" and label:
            traits.append(f"argument={label}:{text}")
        elif " " not in text and argument.kind == "string":
            traits.append(f"argument={label or position + 1}:<word>")
        elif " " in text and not has_message and not label:
            has_message = True
            traits += message_traits(text)
            if argument.kind == "template":
                traits.append("text=interpolated")
            elif position + 1 < len(call.arguments):
                traits.append("text=arguments")
                if call.name == "Errorf" and _ERROR_NAME.fullmatch(dotted(call.arguments[-1])) and "…" not in text:
                    traits.append("cause=passed" if "%w" in text else "cause=formatted")
            else:
                traits.append("text=plain")


def _constant(file: Reading, argument: Member) -> str:
    """`http.Status…` for `http.StatusOK`, `Keys.…` for `Keys.HOME`; nothing for a field of a variable."""
    owner = argument.owner.type if type(argument.owner) is Instance else argument.owner
    if type(owner) is not str:
        return ""
    if owner[0].isupper():
        return f"{owner}.…"
    is_module = owner in file.unit.imported.get(0, ())
    return f"{owner}.{words_in(argument.name)[0]}…" if is_module and len(words_in(argument.name)) > 1 else ""


def _opens_text(call: Call) -> bool:
    """Python's text files, whose encoding is the platform's unless it is named."""
    if call.name != "open":
        return True
    labels = call.labels or ("",) * len(call.arguments)
    positional = [argument for label, argument in zip(labels, call.arguments, strict=True) if not label]
    modes = [call.arguments[labels.index("mode")]] if "mode" in labels else positional[type(call.callee) is str :]
    return "*" not in labels and (not modes or (type(modes[0]) is Literal and "b" not in modes[0].text))


def _cause(file: Reading, call: Call, error: str) -> str:
    """What a call in a catch block does with the error."""
    if not error:
        return ""
    for argument in call.arguments:
        if argument == error:
            return "passed"
        if type(argument) is Defined and "cause" in file.unit.declared.get(
            file.facts.symbols[argument.symbol].body, ()
        ):
            return "passed"
    return "formatted" if any(file.mentions(argument, error) for argument in call.arguments) else ""


def construct_sites(file: Reading) -> Iterator[Site]:
    constructs = file.facts.constructs
    chained = {construct.line for construct in constructs if construct.name == "raise-from"}
    for construct in constructs:
        on_self = construct.name == "lock" and construct.subject in ("this", "self")
        traits = ["kind=construct", f"name=<{construct.name}{'-this' * on_self}>"]
        if construct.name == "raise":
            traits += _raise_traits(file, construct, construct.line in chained)
        elif construct.name == "catch":
            caught = construct.subject.options if type(construct.subject) is Either else (construct.subject,)
            traits.append("style=broad" if any(one in _ALL_ERRORS for one in caught) else "style=specific")
        yield construct.line, traits


def _raise_traits(file: Reading, construct: Construct, is_chained: bool) -> Iterator[str]:
    raised = construct.subject
    if type(raised) is not Result:
        return
    if name := file.callees[raised.call]:
        yield f"raises={name}"
    if construct.scope in file.caught:
        is_kept = is_chained or _cause(file, file.facts.calls[raised.call], file.caught[construct.scope]) == "passed"
        yield "cause=passed" if is_kept else "cause=dropped"


def reference_sites(file: Reading) -> Iterator[Site]:
    """The few outside values that are read without being called, such as the environment."""
    if file.unit.language.family == "python" and not {"os", "sys"} & file.unit.imported.get(0, {}).keys():
        return
    for call in file.facts.calls:
        for argument in call.arguments:
            if type(argument) in _MAY_REFER and (name := _ambient(argument)):
                yield call.line, ["kind=reference", f"name={name}"]
    for symbol in file.facts.symbols:
        for value in symbol.values:
            if type(value) in _MAY_REFER and (name := _ambient(value)):
                yield symbol.line, ["kind=reference", f"name={name}"]


_MAY_REFER = frozenset({Member, Apply, Either})


def _ambient(expression: Expr) -> str:
    if type(expression) is Either:
        return next(filter(None, map(_ambient, expression.options)), "")
    found = _AMBIENT.match(dotted(expression))
    return found[0] if found else ""
