"""A tool for a model: a typed input, and an answer in text that is capped and holds no secret."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

import msgspec

from stillroom.errors import UsageError
from stillroom.source.secrets import mask

Subject = TypeVar("Subject")
Input = TypeVar("Input", bound="Arguments")
T = TypeVar("T")

MAX_ANSWER = 12_000
"""Characters: about 3,000 tokens."""
MAX_LINE = 300
Limit = Annotated[int, msgspec.Meta(ge=1, le=200, description="How many to list.")]


class Arguments(msgspec.Struct, forbid_unknown_fields=True):
    pass


def described(text: str, **limits: Any) -> msgspec.Meta:
    return msgspec.Meta(description=text, **limits)


@dataclass(frozen=True)
class Tool(Generic[Subject, Input]):
    name: str
    description: str
    input: type[Input]
    run: Callable[[Subject, Input], Iterable[str]]
    """Gives the answer's lines."""
    max_answer: int = MAX_ANSWER

    @property
    def schema(self) -> dict[str, Any]:
        return schema_of(self.input)

    def call(self, subject: Subject, arguments: Mapping[str, Any], max_answer: int | None = None) -> str:
        """Bad input raises a `UsageError` that tells the model what to do next."""
        text = "\n".join(self.run(subject, parse(arguments, self.input)))
        return cut_to(mask(text), max_answer or self.max_answer)


def tool(
    name: str, shape: type[Input], max_answer: int = MAX_ANSWER
) -> Callable[[Callable[[Subject, Input], Iterable[str]]], Tool[Subject, Input]]:
    """The input's docstring is the description that the model reads."""
    return lambda run: Tool(name, " ".join((shape.__doc__ or "").split()), shape, run, max_answer)


def parse(arguments: object, shape: type[T]) -> T:
    """Models send null for what they leave out, and numbers in quotes."""
    if isinstance(arguments, Mapping):
        arguments = {name: value for name, value in arguments.items() if value is not None}
    try:
        return msgspec.convert(arguments, shape, strict=False)
    except msgspec.ValidationError as error:
        fields = ", ".join(field.name + "?" * (not field.required) for field in msgspec.structs.fields(shape))  # type: ignore[arg-type]
        is_about_kind = "check.type`" in str(error) or "field `type`" in str(error)
        mend = "a check's `type` is facts, pattern or regex" if is_about_kind else f"the fields are {fields}"
        raise UsageError(f"{str(error)[:MAX_LINE]}; {mend}. Send it again") from error


def schema_of(shape: object) -> dict[str, Any]:
    """JSON Schema with no references, which several clients cannot follow, and no notes meant for programmers."""
    whole = msgspec.json.schema(shape)

    def plain(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(plain, part))
        if not isinstance(part, dict):
            return part
        if "$ref" in part:
            named = whole["$defs"][part["$ref"].rpartition("/")[2]]
            part = {key: value for key, value in named.items() if key not in ("title", "description")} | part
        return {
            key: plain(value)
            for key, value in part.items()
            if key not in ("$ref", "$defs", "discriminator") and (key != "default" or value)
        }

    return dict(plain(whole))


def cut_to(text: str, size: int) -> str:
    if len(text) <= size:
        return text
    kept = text[:size].rpartition("\n")[0] or text[:size]
    return f"{kept}\n[cut: {len(text) - len(kept):,} more characters; ask for less, or for the part after this]"


def short(line: str) -> str:
    return line if len(line) <= MAX_LINE else f"{line[:MAX_LINE]}…"
