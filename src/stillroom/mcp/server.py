"""`stillroom mcp`: the tools over stdio. The handshake opens nothing, so it never waits for an index."""

import logging
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

import anyio
import anyio.to_thread
import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from stillroom import __version__
from stillroom.errors import StillroomError, UsageError
from stillroom.mcp.stdio import take_pipes
from stillroom.mcp.tools import TOOLS, WRITING, answer
from stillroom.project import Project
from stillroom.source.secrets import mask
from stillroom.store.hook_health import checkout_of
from stillroom.store.registry import Registry
from stillroom.tools.tool import MAX_ANSWER, cut_to

INSTRUCTIONS = (
    "stillroom knows this repository's code graph, conventions and history. At the start of a task, `recall` gives the "
    "files and rules that it needs. `graph` tells who calls a symbol and what a change affects. After editing, `guard` "
    "checks the change against the conventions. In another git worktree, pass its folder as `path`."
)
OPEN_TREES = 4
_PATH = {"type": "string", "description": "The folder of the worktree that you work in, if not the server's."}


class Projects:
    """The working trees that are kept loaded. Calls to one take turns."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._by_path: dict[str, Path] = {}
        self._open: dict[Path, tuple[Project, Lock]] = {}
        self._lock = Lock()

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        if name not in TOOLS:
            raise UsageError(f"there is no tool {name[:100]}; use one of {', '.join(TOOLS)}")
        path = arguments.pop("path", None) or ""
        if not isinstance(path, str) or "\0" in path:
            raise UsageError("`path` is the folder of a worktree; leave it out for the server's own")
        with self._lock:
            project, turn = self._project(path)
        with turn:
            return answer(project, name, arguments)

    def call_at_once(self, name: str, arguments: dict[str, Any]) -> str:
        """A question to a graph that is loaded takes less time than a thread's turn. Empty if there is more to do."""
        opened = self._open.get(self._by_path.get("", self._folder))
        if name != "graph" or "path" in arguments or not opened:
            return ""
        project, turn = opened
        if not turn.acquire(blocking=False):
            return ""
        try:
            return answer(project, name, arguments) if project.is_graph_ready else ""
        finally:
            turn.release()

    def _project(self, path: str) -> tuple[Project, Lock]:
        root = self._by_path.get(path)
        if root not in self._open or not (root and root.is_dir()):
            project = self._permitted(self._folder / path) if path else Project(self._folder)
            root = self._by_path[path] = project.workspace.root
            if root not in self._open:
                project.watch()
                self._open[root] = project, Lock()
        self._open[root] = self._open.pop(root)
        if len(self._open) > OPEN_TREES:
            del self._open[next(iter(self._open))]
        return self._open[root]

    def _permitted(self, path: Path) -> Project:
        """A model names the path, and must not get to read through us whatever folder it likes."""
        own = (here := Project(self._folder)).workspace
        folder = (path.parent if path.is_file() else path).resolve()
        if folder.is_relative_to(own.root):
            return Project(folder if checkout_of(folder) else own.root)
        known = Registry(own.home).roots().values()
        is_project = checkout_of(folder) or any(map(folder.is_relative_to, known))
        if is_project and here.may_reach(project := Project(folder)):
            return project
        raise UsageError(
            f"{folder} is neither a worktree of {own.root} nor a repository that stillroom knows; leave `path` out, or "
            "ask the user to run `stillroom bootstrap` there"
        )


def build_server(folder: Path) -> Server[Any]:
    projects = Projects(folder.absolute())

    async def list_tools(_context: object, _parameters: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_listed, TOOLS)))

    async def call_tool(_context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            arguments = dict(call.arguments or {})
            text = projects.call_at_once(call.name, arguments)
            return _result(
                text or await anyio.to_thread.run_sync(projects.call, call.name, arguments, abandon_on_cancel=True)
            )
        except (StillroomError, OSError) as error:
            return _result(cut_to(mask(str(error)), MAX_ANSWER), failed=True)
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", call.name)
            return _result(f"stillroom failed ({type(error).__name__}); go on without this tool", failed=True)

    server: Server[Any] = Server(
        "stillroom", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )
    server.middleware.clear()  # It holds only tracing, which nothing here exports.
    return server


def serve(folder: Path) -> None:
    """Until stdin closes. Other output, child processes' too, is turned away from stdout."""

    async def run() -> None:
        server = build_server(folder)
        pipes = await take_pipes()
        async with stdio_server(pipes, pipes) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    with suppress(KeyboardInterrupt):
        anyio.run(run)


def _listed(name: str) -> types.Tool:
    tool = TOOLS[name]
    schema = tool.schema
    schema["properties"] |= {"path": _PATH}
    hints = types.ToolAnnotations(read_only_hint=tool not in WRITING, destructive_hint=False, open_world_hint=False)
    return types.Tool(name=name, description=tool.description, input_schema=schema, annotations=hints)


def _result(text: str, failed: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)
