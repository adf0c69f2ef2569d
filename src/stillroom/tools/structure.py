"""Questions about symbols, modules and the whole."""

from collections.abc import Iterator
from typing import Annotated, Literal

from stillroom.errors import UsageError
from stillroom.graph.questions.calls import callees, callers, capped, cut_note
from stillroom.graph.questions.impact import impact
from stillroom.tools.tool import Arguments, Limit, described, tool
from stillroom.tools.view import GraphView


class Graph(Arguments):
    """Ask the code graph about a symbol. `definition`: its source, members, supertypes and overriders. `callers` and
    `callees`: resolved calls, which a text search confuses with namesakes. `impact`: what a change to it can affect,
    and the tests that reach it."""

    question: Literal["definition", "callers", "callees", "impact"]
    symbol: Annotated[str, described("A name such as Session.save, a file, or file:line.")]
    limit: Limit = 40
    depth: Annotated[int, described("For impact: how many steps away.", ge=1, le=20)] = 2


class Panorama(Arguments):
    """The repository from above: modules, layers, entry points, hot spots, cycles and outside packages. With `module`:
    that module's files, what it depends on, and what depends on it."""

    module: Annotated[str, described("A module's name, or a file in it.")] = ""
    limit: Limit = 40


@tool("graph", Graph)
def graph(view: GraphView, asked: Graph) -> Iterator[str]:
    if asked.question == "definition":
        from stillroom.graph.questions.definition import show

        return show(view.workspace, view.snapshot, view.lookup, asked.symbol, asked.limit).lines()
    if asked.question == "impact":
        return impact(view.lookup, asked.symbol, asked.depth, asked.limit).lines()
    return (callers if asked.question == "callers" else callees)(view.lookup, asked.symbol, asked.limit).lines()


@tool("panorama", Panorama)
def panorama(view: GraphView, asked: Panorama) -> Iterator[str]:
    from stillroom.graph.panorama import profile

    if not asked.module:
        yield profile(view.panorama)
        return
    module_of: dict[str, str] = dict(view.snapshot.table("module_files").rows())
    name = _module_named(asked.module, module_of)
    links = sorted(view.panorama.links, key=lambda link: -link.uses)
    lists = {
        "files": [path for path, module in module_of.items() if module == name],
        "uses": [f"{k.target}: {k.uses}, as at {k.file}:{k.line}" for k in links if k.source == name],
        "used by": [f"{k.source}: {k.uses}, as at {k.file}:{k.line}" for k in links if k.target == name],
    }
    yield f"module {name}"
    for title, entries in lists.items():
        shown, cut = capped(entries, asked.limit)
        yield f"{title}: {len(entries) or 'none'}"
        yield from (f"  {entry}" for entry in shown)
        yield from cut_note(cut)


def _module_named(asked: str, module_of: dict[str, str]) -> str:
    from difflib import get_close_matches

    asked, modules = asked.strip().removeprefix("…").strip("/") or ".", set(module_of.values())
    ending = [name for name in modules if name.endswith(f"/{asked}")]
    if name := module_of.get(asked) or (asked if asked in modules else ending[0] if len(ending) == 1 else ""):
        return name
    near = ending[:5] or get_close_matches(asked[:200], modules, 5, 0)
    raise UsageError(f"no one module is called {asked[:200]}; did you mean {', '.join(near)}?")
