"""One repository as `features.py` works on it: its home, its inputs, and a way in for each interface.

A way in, such as `cli("scan")`, is given the bench and returns the call to time, so that starting a server is left out.
"""

import json
import os
import random
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import count, cycle
from pathlib import Path

from clients import Gateway, McpServer
from timing import STILLROOM, environment, processor_time, run

from stillroom import Project
from stillroom.pipelines.definitions import defs
from stillroom.pipelines.instance import open_instance
from stillroom.project.fleet import Fleet

TURNS = 200
"""In one imported conversation, and in one usage log."""
CALLED = """
select name, if(count(*) over (partition by name) = 1, name, id) symbol, id from entities
qualify kind in ('function', 'method') and id in (select target from calls group by 1 having count(*) between 3 and 20)
order by symbol != name, md5(id) limit 50
"""
FILES = "select path, language from files where role = 'source' order by lines, path"
ADDITIONS = {
    "python": "def added_{}(): pass",
    "go": "func added{}() {{}}",
    "rust": "fn added_{}() {{}}",
    "typescript": "function added{}() {{}}",
    "javascript": "function added{}() {{}}",
}
"""An edit adds a function; in other languages, a class."""


class Bench:
    def __init__(self, root: Path, scale: int, codegraph: str | None) -> None:
        self.root, self.scale, self.codegraph = root, scale, codegraph
        self.scratch, self.numbers, self.chance = root.with_suffix(".scratch"), count(), random.Random(0)
        self.stack, self.servers = ExitStack(), []
        self.forget()

    def close(self) -> None:
        self.stack.close()
        self.servers.clear()
        for opened in ("project", "mcp", "peer", "gateway", "dagster"):
            vars(self).pop(opened, None)

    def forget(self) -> None:
        """Start again, with an empty home."""
        self.close()
        self.env = environment(self.scratch / f"home{next(self.numbers)}")
        os.environ["STILLROOM_HOME"] = self.env["STILLROOM_HOME"]

    def processor_time(self) -> float:
        return processor_time(server.process.pid for server in self.servers)

    @cached_property
    def project(self) -> Project:
        return Project(self.root)

    @cached_property
    def mcp(self) -> McpServer:
        return self.new_server()

    def new_server(self) -> McpServer:
        return self._kept(closing(McpServer([STILLROOM, "mcp"], self.root, self.env)))

    @cached_property
    def peer(self) -> McpServer:
        copy = shutil.copytree(self.root, self.scratch / "peer", symlinks=True)
        run([self.codegraph, "init", "-y", "."], copy, self.env)
        return self._kept(closing(McpServer([self.codegraph, "serve", "--mcp"], copy, self.env)))

    @cached_property
    def gateway(self) -> Gateway:
        return self._kept(Gateway.started(self.env))

    @cached_property
    def dagster(self) -> dict:
        fleet = Fleet()
        key = fleet.add(str(self.root)).key
        fleet.update_partitions()
        return {"instance": self.stack.enter_context(open_instance(fleet.home)), "partition_key": key}

    def _kept(self, server):
        self.servers.append(self.stack.enter_context(server))
        return self.servers[-1]

    def fill(self, template):
        """With `{symbol}` and the like filled in, by other values at each call."""
        if isinstance(template, str):
            return template.format_map(self) if "{" in template else template
        if isinstance(template, dict):
            return {name: self.fill(value) for name, value in template.items()}
        return list(map(self.fill, template)) if isinstance(template, list | tuple) else template

    def __getitem__(self, name: str) -> object:
        return getattr(self, name)()

    @cached_property
    def _called(self) -> list[tuple]:
        return self.project.sql(CALLED).rows

    @cached_property
    def _turns(self) -> dict[str, cycle]:
        return {"name": cycle(row[0] for row in self._called), "symbol": cycle(row[1] for row in self._called)}

    @cached_property
    def _files(self) -> list[tuple]:
        return self.project.sql(FILES).rows

    def name(self) -> str:
        return next(self._turns["name"])

    def symbol(self) -> str:
        return next(self._turns["symbol"])

    def file(self) -> str:
        """Longer than three in four."""
        return self._files[3 * len(self._files) // 4][0]

    def text(self) -> str:
        one, other = (row[0] for row in self.chance.sample(self._called, 2))
        return f"fix {one} so that it calls {other} only once, as in ticket {self.chance.randrange(10_000)}"

    def edit(self) -> None:
        addition = ADDITIONS.get(dict(self._files)[self.file()], "class Added{} {{}}")
        with (self.root / self.file()).open("a", encoding="utf-8") as stream:
            stream.write(f"\n{addition.format(next(self.numbers))}\n")

    def transcript(self) -> Path:
        """A new conversation of Claude Code's."""
        session = {"sessionId": f"talk-{next(self.numbers)}", "cwd": str(self.root)}

        def turn(at: str, file: str) -> list[dict]:
            read = {"type": "tool_use", "id": at, "name": "Read", "input": {"file_path": str(self.root / file)}}
            said = {"user": self.text(), "assistant": [{"type": "text", "text": self.text()}, read]}
            return [session | {"type": role, "timestamp": at, "message": {"content": said[role]}} for role in said]

        return self._log(turn)

    def usage(self) -> Path:
        return self._log(lambda at, file: [{"at": at, "task": self.text(), "used": [file, self.file()]}])

    def _log(self, turn: Callable[[str, str], list[dict]]) -> Path:
        path, now = self.scratch / f"{next(self.numbers)}.jsonl", time.time()
        moments = (datetime.fromtimestamp(now - 60 * ago, UTC).isoformat() for ago in range(TURNS * self.scale, 0, -1))
        lines = (line for at in moments for line in turn(at, self.chance.choice(self._files)[0]))
        path.write_text("\n".join(map(json.dumps, lines)), "utf-8")
        return path


Way = Callable[[Bench], Callable[[], object]]


def cli(*words: str) -> Way:
    return lambda bench: partial(run, [STILLROOM, *bench.fill(words)], bench.root, bench.env)


def python(method: str, *arguments: object) -> Way:
    return lambda bench: partial(getattr(bench.project, method), *bench.fill(arguments))


def mcp(tool: str, **arguments: object) -> Way:
    return lambda bench: partial(bench.mcp, tool, bench.fill(arguments))


def handshake(bench: Bench) -> Callable[[], object]:
    return bench.new_server


def hook(event: str, **fields: object) -> Way:
    def way(bench: Bench) -> Callable[[], object]:
        payload = {"session_id": f"session-{next(bench.numbers)}", "cwd": str(bench.root), **bench.fill(fields)}
        return partial(run, [STILLROOM, "hook", event], bench.root, bench.env, json.dumps(payload))

    return way


def http(route: str, **body: object) -> Way:
    return lambda bench: partial(bench.gateway, route, bench.fill(body), bench.project.workspace.identity.repository)


def dagster(job: str) -> Way:
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    return lambda bench: partial(defs.resolve_job_def(job).execute_in_process, quiet, **bench.dagster)


def interpreter(code: str) -> Way:
    return lambda bench: partial(run, [sys.executable, "-P", "-c", code], bench.root, bench.env)


def codegraph(tool: str, **arguments: object) -> Way:
    return lambda bench: partial(bench.peer, tool, bench.fill(arguments))
