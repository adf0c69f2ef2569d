"""Times every feature through each interface that offers it, on copies of the repositories, and prints one table.

    python benchmarks/features.py SMALL LARGE --tenfold SMALL --codegraph PATH

CLI and Hook are whole processes. Python, MCP, HTTP and Dagster are one call to a process that is already running.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from features_bench import Bench, Way, cli, codegraph, dagster, handshake, hook, http, interpreter, mcp, python
from timing import Clock, copy_of, medians, ten_copies, timed

INTERFACES = ("CLI", "Python", "MCP", "Hook", "HTTP", "Dagster")
YARDSTICKS = {
    "`python -c pass`": interpreter("pass"),
    "`import polars`": interpreter("import polars"),
    "`import mcp.server`": interpreter("import mcp.server"),
    "codegraph's server": codegraph("codegraph_callers", symbol="{name}"),
}
PASS, POLARS, SDK, PEER = YARDSTICKS
SAMPLE_SECONDS = 0.05
"""A quick call is repeated for this long, and its median counts as one sample."""
QUERY = "select target, count(*) n from calls group by all order by n desc limit 10"
SHELL = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}
MESSAGES = [{"role": role, "content": "{text}"} for role in ("user", "assistant")]


class Feature:
    def __init__(
        self,
        name: str,
        before: Callable[[Bench], None] | None = None,
        once: bool = False,
        beside: str = "",
        **ways: Way,
    ) -> None:
        """`before` is not timed. With `once`, there is no warming up and one sample."""
        self.name, self.before, self.once = name, before, once
        self.ways = ways | ({beside: YARDSTICKS[beside]} if beside else {})


def same(name: str, *arguments: str) -> dict[str, Way]:
    """A command and the method of its name."""
    return {"CLI": cli(name, *arguments), "Python": python(name, *arguments)}


def graph(name: str, question: str = "") -> dict[str, Way]:
    return same(name, "{symbol}") | {"MCP": mcp("graph", question=question or name, symbol="{symbol}")}


BOOTSTRAP = same("bootstrap") | {"Dagster": dagster("bootstrap"), "MCP": mcp("bootstrap")}
"""The server is last, so that the one that went through a cold start is there for the next."""
FEATURES = [
    Feature("scan, cold", Bench.forget, once=True, **same("scan")),
    Feature("scan, one edit", Bench.edit, **same("scan")),
    Feature("scan, no change", **same("scan")),
    Feature("bootstrap, cold", Bench.forget, once=True, **BOOTSTRAP),
    Feature("bootstrap, one edit", Bench.edit, once=True, **BOOTSTRAP),
    Feature("bootstrap, no change", once=True, **BOOTSTRAP),
    Feature("MCP handshake", beside=SDK, MCP=handshake),
    Feature("callers", beside=PEER, **graph("callers")),
    Feature("callees", **graph("callees")),
    Feature("impact", **graph("impact")),
    Feature("show", **graph("show", "definition")),
    Feature("panorama", **same("panorama"), MCP=mcp("panorama")),
    Feature("search code", MCP=mcp("search_code", pattern="{name}")),
    Feature("sql", **same("sql", QUERY)),
    Feature("recipes", CLI=cli("recipes", "list"), Python=python("recipes"), MCP=mcp("recipes")),
    Feature("report", once=True, **same("report")),
    Feature("status", **same("status")),
    Feature("callers, first after an edit", Bench.edit, **graph("callers")),
    Feature(
        "guard, one edited file",
        Bench.edit,
        beside=POLARS,
        CLI=cli("guard", "{file}"),
        Python=python("guard", ["{file}"]),
        MCP=mcp("guard", files=["{file}"]),
        Hook=hook("PostToolUse", tool_name="Edit", tool_input={"file_path": "{file}"}),
    ),
    Feature("guard, the whole change", Bench.edit, **same("guard"), MCP=mcp("guard"), Hook=hook("Stop")),
    Feature("export", **same("export")),
    Feature("audit", **same("audit")),
    Feature(
        "import a conversation",
        once=True,
        CLI=cli("import", "claude", "{transcript}"),
        Python=python("import_transcripts", "claude", "{transcript}"),
    ),
    Feature("import usage", once=True, CLI=cli("import", "usage", "{usage}"), Python=python("import_usage", "{usage}")),
    Feature(
        "recall",
        beside=POLARS,
        **same("recall", "{text}"),
        MCP=mcp("recall", task="{text}"),
        Hook=hook("UserPromptSubmit", prompt="{text}"),
    ),
    Feature(
        "search",
        **same("search", "{text}"),
        MCP=mcp("search", query="{text}"),
        HTTP=http("conversation/search", query="{text}"),
    ),
    Feature("note", once=True, **same("note", "{text}"), MCP=mcp("note", text="{text}")),
    Feature(
        "past failures of a command",
        CLI=cli("strata", "--check", "pytest -q"),
        Python=python("precheck", "pytest -q"),
        Hook=hook("PreToolUse", **SHELL),
    ),
    Feature("record a tool call", beside=PASS, Hook=hook("PostToolUse", **SHELL)),
    Feature("record a failed call", Hook=hook("PostToolUseFailure", **SHELL)),
    Feature("start a session", Hook=hook("SessionStart")),
    Feature("compact a session", Hook=hook("PreCompact")),
    Feature("add messages", HTTP=http("conversation/add", session_id="talk", messages=MESSAGES)),
    Feature("end a session", once=True, Hook=hook("SessionEnd")),
]


def sample(bench: Bench, feature: Feature, way: Way, clock: Clock) -> float:
    times: list[float] = []
    while not times or (sum(times) < SAMPLE_SECONDS and not feature.once):
        if feature.before:
            feature.before(bench)
        times.append(timed(way(bench), clock=clock))
    return median(times)


def measure(bench: Bench, feature: Feature, options: argparse.Namespace) -> dict[str, float]:
    ways = {name: way for name, way in feature.ways.items() if name != PEER or (bench.codegraph and bench.scale == 1)}
    # The peer answers from a process that it starts, whose processor time is out of sight.
    clock = bench.processor_time if options.cpu and PEER not in ways else time.perf_counter
    for name in () if feature.once else ways.keys() & {"Python", "MCP", "HTTP", PEER}:
        ways[name](bench)()
    samples = {name: partial(sample, bench, feature, way, clock) for name, way in ways.items()}
    return medians(samples, 1 if feature.once else options.rounds)


def measure_all(bench: Bench, options: argparse.Namespace) -> dict[str, dict[str, float]]:
    results = {}
    for feature in (feature for feature in FEATURES if re.search(options.only, feature.name)):
        if not re.search("^scan|cold", feature.name) and not bench.project.workspace.snapshots.current("knowledge"):
            bench.project.bootstrap()
        results[feature.name] = found = measure(bench, feature, options)
        print(f"{bench.root.name}, {feature.name}:", *(f"{k} {ms(v)}" for k, v in found.items()), file=sys.stderr)
    while "archive" not in (hooks := bench.project.status().hooks) and "SessionEnd" in hooks:
        time.sleep(0.2)
    if failures := {name: outcome.error for name, outcome in hooks.items() if outcome.error}:
        raise SystemExit(f"hooks failed, so their times mean nothing: {failures}")
    return results


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{(seconds < 0.01) + (seconds < 0.001)}f}"


def table(results: dict[str, dict[str, dict[str, float]]]) -> str:
    rows = [
        [f"Milliseconds on {' / '.join(results)}", *INTERFACES, "Beside"],
        ["---", *["--:"] * len(INTERFACES), "---"],
    ]
    for feature in next(iter(results.values())):
        cells = defaultdict(str)
        for name in dict.fromkeys(name for found in results.values() for name in found[feature]):
            cells[name] = " / ".join(ms(t) if (t := found[feature].get(name)) else "-" for found in results.values())
        beside = "".join(f"{name}: {cell}" for name, cell in cells.items() if name in YARDSTICKS)
        rows.append([feature, *(cells[name] for name in INTERFACES), beside])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", type=Path, nargs="*")
    parser.add_argument("--tenfold", type=Path, help="also ten copies of this one, with ten times as much to import")
    parser.add_argument("--codegraph", type=lambda path: str(Path(path).absolute()), help="the peer's executable")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", metavar="REGEX", help="the features whose names match")
    parser.add_argument("--cpu", action="store_true", help="count processor time, less that of servers' workers")
    options, results = parser.parse_args(), {}
    inputs = [(path, copy_of, 1) for path in options.repositories] + [(options.tenfold, ten_copies, 10)]
    for path, copy, scale in (each for each in inputs if each[0]):
        name = path.resolve().name + "-tenfold" * (scale > 1)
        with (
            tempfile.TemporaryDirectory() as scratch,
            closing(Bench(copy(path, Path(scratch).resolve() / name), scale, options.codegraph)) as bench,
        ):
            results[name] = measure_all(bench, options)
    print(table(results) if results else parser.format_help())


if __name__ == "__main__":
    main()
