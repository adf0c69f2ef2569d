"""What hooks keep between the steps of one conversation. Hooks run side by side, so each fact is a file of its own."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from stillroom.store.home import write_atomically
from stillroom.store.hook_health import PROMPT_FILE, file_name, sessions_folder


class Session:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def named(cls, home: Path, name: str) -> "Session":
        return cls(sessions_folder(home) / file_name(name))

    def begin(self, again: bool = False) -> None:
        if again or not self.began_at:
            write_atomically(self.folder / "began", b"")

    @property
    def began_at(self) -> float:
        """By the file system's clock, like the edits that it is compared with; 0 if no hook saw the start."""
        path = self.folder / "began"
        return path.stat().st_mtime if path.exists() else 0.0

    @property
    def task(self) -> str:
        path = self.folder / PROMPT_FILE
        return path.read_text("utf-8") if path.exists() else ""

    @task.setter
    def task(self, masked: str) -> None:
        write_atomically(self.folder / PROMPT_FILE, masked.encode())

    def record(self, **call: object) -> None:
        """Keep a tool call until a hook that can afford it puts it into the spool."""
        name = f"{time.time_ns():020}-{os.urandom(4).hex()}.json"
        write_atomically(self.folder / "calls" / name, json.dumps({"at": time.time(), **call}).encode())

    def calls(self) -> list[Path]:
        return sorted((self.folder / "calls").glob("[0-9]*.json"))

    def worked_in(self, root: Path) -> None:
        write_atomically(self.folder / "trees" / file_name(str(root)), os.fsencode(root))

    def trees(self) -> list[Path]:
        return [Path(os.fsdecode(path.read_bytes())) for path in sorted((self.folder / "trees").glob("[!.]*"))]

    def is_news(self, agent: str, what: str) -> bool:
        """True once for each thing, until the agent's context is compacted."""
        folder = self._told(agent)
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            (folder / file_name(what)).touch(exist_ok=False)
            return True
        return False

    def forget_what_was_told(self, agent: str) -> None:
        for path in self._told(agent).glob("*"):
            path.unlink(missing_ok=True)

    def _told(self, agent: str) -> Path:
        return self.folder / "told" / file_name(agent)
