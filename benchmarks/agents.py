"""The MCP server and the hooks, each beside its yardstick.

    python benchmarks/agents.py CORPUS/django --codegraph PATH/TO/codegraph

It works on copies. The servers are driven by plain JSON-RPC lines, so that no client library's time is counted.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from itertools import count
from pathlib import Path

from timing import environment, medians, seconds

STILLROOM = [str(Path(sys.executable).with_name("stillroom"))]
ROUNDS = 9
SYMBOLS = 25
TASK = "session cookies ignore the domain setting"
NAMED_ONCE = """
select name from entities where kind = 'function' and name in (select name from entities group by 1 having count(*) = 1)
and id in (select target from calls group by 1 having count(distinct caller) between 5 and 20) order by md5(id)
"""
MEDIAN_FILE = "select path from files where role = 'source' and lines > 200 order by lines, path"


class Server:
    def __init__(self, command: list[str], folder: Path, env: dict[str, str]) -> None:
        started = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process, self.numbers = subprocess.Popen(command, cwd=folder, env=env, **pipes), count(1)
        client = {"name": "benchmark", "version": "1"}
        self.ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.send({"method": "notifications/initialized"})
        self.ask("tools/list", {})
        self.handshake = time.perf_counter() - started

    def send(self, message: dict) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method: str, parameters: dict) -> dict:
        self.send({"id": (number := next(self.numbers)), "method": method, "params": parameters})
        while (reply := json.loads(self.process.stdout.readline())).get("id") != number:
            pass
        return reply["result"]

    def timed(self, tool: str, holding: str = "", **arguments: object) -> float:
        started = time.perf_counter()
        result = self.ask("tools/call", {"name": tool, "arguments": arguments})
        elapsed = time.perf_counter() - started
        if result.get("isError") or holding not in result["content"][0]["text"]:
            raise SystemExit(f"{tool} {arguments} answered {result}")
        return elapsed

    def close(self) -> None:
        self.process.stdin.close()
        self.process.wait(60)


class Bench:
    def __init__(self, root: Path, scratch: Path) -> None:
        self.root, self.scratch, self.env = root, scratch, environment(scratch / "home")
        self.edits, self.sessions = count(), count()

    def run(self, *command: str, given: object = "") -> str:
        arguments = {"cwd": self.root, "env": self.env, "input": json.dumps(given), "text": True}
        return subprocess.run(command, check=True, capture_output=True, **arguments).stdout

    def column(self, query: str) -> list[str]:
        return self.run(*STILLROOM, "sql", query, "--format", "tsv").splitlines()[1:]

    def command(self, *words: str) -> Callable[[], float]:
        return lambda: seconds([*STILLROOM, *words], self.root, self.env)

    def python(self, code: str) -> Callable[[], float]:
        return lambda: seconds([sys.executable, "-c", code], self.scratch, self.env)

    def handshake(self, env: dict[str, str]) -> float:
        with closing(Server([*STILLROOM, "mcp"], self.root, env)) as server:
            return server.handshake

    def hook(self, event: str, must_speak: bool = False, **fields: object) -> float:
        payload = {"session_id": f"session-{next(self.sessions)}", "cwd": str(self.root), **fields}
        started = time.perf_counter()
        said = self.run(*STILLROOM, "hook", event, given=payload)
        elapsed = time.perf_counter() - started
        if must_speak and not said:
            raise SystemExit(f"the {event} hook had nothing to say")
        return elapsed

    def after_edit(self, file: str, measure: Callable[[], float]) -> Callable[[], float]:
        """The guard is asked about code that it has not seen, as it is in use."""

        def edited() -> float:
            with (self.root / file).open("a") as stream:
                stream.write("\n" * (1 + next(self.edits) % 2))
            return measure()

        return edited


def compare(title: str, target: str, ours: Callable[[], float], other: Callable[[], float], rounds: int = ROUNDS):
    ours(), other()
    mine, theirs = medians({"ours": ours, "other": other}, rounds).values()
    ratio = f"{theirs / mine:.1f}x as fast" if ">=" in target else f"{mine / theirs:.2f}x"
    print(f"| {title} | {mine * 1e3:,.1f} ms | {theirs * 1e3:,.1f} ms | {ratio} | {target} |", flush=True)


def compare_callers(bench: Bench, server: Server, codegraph: str, copy: Path) -> None:
    subprocess.run([codegraph, "init", "-y", "."], cwd=copy, env=bench.env, check=True, capture_output=True)
    names = bench.column(NAMED_ONCE)
    with closing(Server([codegraph, "serve", "--mcp"], copy, bench.env)) as peer:
        for name in names[-SYMBOLS:] * 4:  # Warmed on other symbols than those that are timed.
            peer.timed("codegraph_callers", symbol=name)
            server.timed("graph", question="callers", symbol=name)
        mine, theirs = iter(names * SYMBOLS), iter(names * SYMBOLS)
        compare(
            "warm `callers`, beside codegraph's",
            ">= 2x",
            lambda: server.timed("graph", "callers of", question="callers", symbol=next(mine)),
            lambda: peer.timed("codegraph_callers", symbol=next(theirs)),
            3 * SYMBOLS,
        )


def measure(bench: Bench, codegraph: str | None, copy: Path) -> None:
    print("| measure | ours | beside | ratio | target |\n|---|--:|--:|--:|--:|")
    sdk, empty = bench.python("import mcp.server"), environment(bench.scratch / "empty")
    compare("handshake with no index, beside importing the SDK", "<= 1.5x", lambda: bench.handshake(empty), sdk, 5)
    bench.run(*STILLROOM, "bootstrap")
    compare("handshake with an index", "<= 1.5x", lambda: bench.handshake(bench.env), sdk, 5)
    files = bench.column(MEDIAN_FILE)
    file = files[len(files) // 2]
    with closing(Server([*STILLROOM, "mcp"], bench.root, bench.env)) as server:
        if codegraph:
            compare_callers(bench, server, codegraph, copy)
        for tool, field in (("recall", "task"), ("search", "query")):
            asked = lambda tool=tool, field=field: server.timed(tool, **{field: TASK})  # noqa: E731
            compare(f"warm `{tool}`, beside our command", ">= 5x", asked, bench.command(tool, TASK))
        guards = lambda: server.timed("guard", "1 file", files=[file]), bench.command("guard", file)
        compare("warm one-file `guard` after an edit", ">= 5x", *(bench.after_edit(file, each) for each in guards))
    named, polars = {"tool_input": {"file_path": str(bench.root / file)}}, bench.python("import polars")
    shell = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}
    compare("recording hook, beside `pass`", "<= 4x", lambda: bench.hook("PostToolUse", **shell), bench.python("pass"))
    compare("prompt hook, beside polars", "<= 2.5x", lambda: bench.hook("UserPromptSubmit", True, prompt=TASK), polars)
    edit = bench.after_edit(file, lambda: bench.hook("PostToolUse", tool_name="Edit", **named))
    compare("edit hook, beside polars", "<= 3x", edit, polars)
    hooks = json.loads(bench.run(*STILLROOM, "status", "--json"))["hooks"]
    if errors := Counter(hook["error"] for hook in hooks.values() if hook["error"]):
        raise SystemExit(f"hooks failed, so their times mean nothing: {errors}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--codegraph", type=lambda path: str(Path(path).absolute()), help="its executable")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        bench = Bench(shutil.copytree(options.repository, scratch / "ours", symlinks=True), scratch)
        if not (bench.root / ".git").exists():
            identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
            for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
                bench.run("git", *identity, *words)
        copy = shutil.copytree(bench.root, scratch / "peer", symlinks=True) if options.codegraph else scratch
        measure(bench, options.codegraph, copy)


if __name__ == "__main__":
    main()
