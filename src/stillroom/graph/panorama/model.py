"""The panorama as it is stored. Its counts are of source, without tests and examples, unless they say otherwise."""

from msgspec import Struct


class Module(Struct):
    name: str
    package: str | None
    language: str
    files: int
    lines: int
    role: str
    """One of `data/roles.toml`; for a module with no source, the role of its files, or `tooling`."""
    confidence: float = 1.0
    layer: int | None = None
    """0 uses no other module; each other stands on those below it. None for a module with no source."""
    fan_in: int = 0
    fan_out: int = 0
    commits: int = 0


class Link(Struct):
    source: str
    target: str
    uses: int
    file: str
    line: int
    deferred: bool
    """Only for types, or inside functions."""
    upward: bool = False
    """Against the order of the layers."""


class EntryPoint(Struct):
    kind: str
    """`command`, `main` or `library`."""
    name: str
    location: str


class Ranked(Struct):
    name: str
    count: int
    location: str = ""


class Requirement(Struct):
    package: str
    name: str
    version: str
    uses: int
    status: str
    location: str


class Gap(Struct):
    dimension: str
    seeks: str


class Panorama(Struct):
    name: str
    lines: dict[str, int]
    """By language."""
    files: dict[str, int]
    """All of them, by role."""
    modules: list[Module]
    links: list[Link]
    cycles: list[list[str]]
    """Groups of modules that each need all the others at load time."""
    entry_points: list[EntryPoint]
    most_called: list[Ranked]
    """By the number of distinct callers in other files."""
    fan_in: list[Ranked]
    """Files, by how many others use them."""
    fan_out: list[Ranked]
    commits: int
    """How many commits `churn` is taken from."""
    churn: list[Ranked]
    outside: list[Requirement]
    disagreements: list[Requirement]
    gaps: list[Gap] = []
    """Dimensions that no recipe covers; joined in when the panorama is read."""
