"""Times `stillroom scan` and `callers` beside other code-graph tools, on copies of the repositories."""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

from timing import STILLROOM, copy_of, environment, medians, peak_gigabytes, run, ten_copies, timed

_edits = count()


@dataclass
class Tool:
    """One tool on its own copy of a repository."""

    folder: Path
    program: str
    cold: list[str]
    update: list[str]
    callers: list[str] | None = None

    @property
    def env(self) -> dict[str, str]:
        return environment(self.folder.with_suffix(".home"))

    def run(self, words: list[str]) -> float:
        return timed(run, [self.program, *words], self.folder, self.env)

    def forget(self) -> None:
        for kept in (self.folder.with_suffix(".home"), self.folder / ".codegraph", self.folder / ".code-review-graph"):
            shutil.rmtree(kept, ignore_errors=True)

    def from_cold(self) -> float:
        self.forget()
        return self.run(self.cold)

    def after_edit(self, path: str, line: str) -> float:
        with (self.folder / path).open("a", encoding="utf-8") as file:
            file.write(line.format(next(_edits)) + "\n")
        return self.run(self.update)


def tools_on(repository: Path, scratch: Path, options: argparse.Namespace) -> dict[str, Tool]:
    known = {
        "stillroom": (STILLROOM, ["scan"], ["scan"], ["callers"]),
        "codegraph": (options.codegraph, ["init", "-y", "."], ["sync"], ["callers"]),
        "code-review-graph": (options.code_review_graph, ["build"], ["update"], None),
    }
    return {
        name: Tool(copy_of(repository, scratch / repository.name / name), program, *commands)
        for name, (program, *commands) in known.items()
        if program
    }


def report(label: str, contenders: dict[str, Callable[[], float]], rounds: int) -> None:
    times = medians(contenders, rounds)
    peers = [time for name, time in times.items() if not name.startswith("stillroom")]
    ratio = f"; {min(peers) / times['stillroom']:.1f}x the faster peer" if peers else ""
    print(f"{label}: " + ", ".join(f"{name} {time:.2f} s" for name, time in times.items()) + ratio, flush=True)


def report_phases(ours: Tool) -> None:
    ours.forget()
    print("  phases:", json.loads(run([STILLROOM, "scan", "--json"], ours.folder, ours.env))["seconds"])
    if sys.platform == "linux":
        ours.forget()
        print(f"  peak memory, all processes: {peak_gigabytes([STILLROOM, 'scan'], ours.folder, ours.env):.2f} GB")


def report_edit_loop(tools: dict[str, Tool], options: argparse.Namespace) -> None:
    edit = {name: partial(tool.after_edit, options.edit, options.line) for name, tool in tools.items()}
    report("  after a one-line edit", edit, options.rounds)
    report("  no change", {name: partial(tool.run, tool.update) for name, tool in tools.items()}, options.rounds)
    asking = {name: partial(tool.run, [*tool.callers, options.symbol]) for name, tool in tools.items() if tool.callers}
    report("  callers", asking, options.rounds)


def report_tenfold(ours: Tool) -> None:
    large = Tool(ten_copies(ours.folder, ours.folder.with_name("tenfold")), STILLROOM, ours.cold, ours.update)
    once, tenfold = ours.from_cold(), large.from_cold()
    large.forget()
    memory = peak_gigabytes([STILLROOM, "scan"], large.folder, large.env)
    print(f"  ten copies: {tenfold:.1f} s, {tenfold / once:.1f}x the time of one, {memory:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--codegraph", help="the peer's executable")
    parser.add_argument("--code-review-graph", help="the peer's executable")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--bootstrap", action="store_true", help="a cold bootstrap takes its turn too")
    parser.add_argument("--edit", metavar="FILE", help="also time the edit loop, appending to this file")
    parser.add_argument("--line", default="def added_{}(): pass", help="what to append; {} becomes a number")
    parser.add_argument("--symbol", default="main", help="whose callers to ask for")
    parser.add_argument("--tenfold", action="store_true", help="also scan ten copies")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for repository in options.repositories:
            tools = tools_on(repository, Path(scratch), options)
            cold = {name: tool.from_cold for name, tool in tools.items()}
            if options.bootstrap:
                cold["stillroom bootstrap"] = replace(tools["stillroom"], cold=["bootstrap"]).from_cold
            report(f"{repository.name}, cold", cold, options.rounds)
            report_phases(tools["stillroom"])
            if options.edit:
                report_edit_loop(tools, options)
            if options.tenfold:
                report_tenfold(tools["stillroom"])


if __name__ == "__main__":
    main()
