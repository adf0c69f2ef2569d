"""Usage as the MCP server sees it: the files that an agent names after it has asked what a task needs."""

import os
import time
from collections.abc import Iterable

from stillroom.resonance import spool
from stillroom.source.paths import resolved
from stillroom.source.secrets import mask
from stillroom.source.workspace import Workspace
from stillroom.store.usage import MAX_TASK_CHARACTERS, UsageEvent, node

LONGEST_TASK_SECONDS = 3_600
"""The server is not told when the agent turns to something else."""


class Task:
    def __init__(self, workspace: Workspace, text: str) -> None:
        self._workspace, self._text = workspace, mask(text)[:MAX_TASK_CHARACTERS]
        self._conversation, self._began_at = f"mcp-{os.urandom(6).hex()}", time.time()
        self._used: set[str] = set()

    def used(self, files: Iterable[str]) -> None:
        root, now = self._workspace.root, time.time()
        paths = [path for file in files if (path := resolved(root / file)).is_relative_to(root) and path.is_file()]
        new = {node("file", mask(path.relative_to(root).as_posix())) for path in paths} - self._used
        if new and now - self._began_at < LONGEST_TASK_SECONDS:
            self._used |= new
            spool.append(self._workspace, UsageEvent(now, tuple(sorted(new)), self._text, self._conversation))
