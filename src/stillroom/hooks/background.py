"""Work that takes longer than a hook may, in a process of its own: `refresh` the rules, or `archive` a conversation."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

from stillroom.hooks.entry import report
from stillroom.hooks.session import Session
from stillroom.project import Project
from stillroom.source.workspace import Workspace
from stillroom.store.home import lock
from stillroom.store.hook_health import note_success, sessions_folder

FORGOTTEN_SECONDS = 30 * 86_400
_DETACHED_ON_WINDOWS = 0x08000000 | 0x00000200
"""No console window, and a process group of its own."""


def detach(workspace: Workspace, job: str, *arguments: str) -> None:
    # Not started in the repository, whose files `-m` would put on the import path.
    subprocess.Popen(
        [sys.executable, "-m", __name__, job, str(workspace.home), str(workspace.root), *arguments],
        cwd=workspace.home,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_DETACHED_ON_WINDOWS if sys.platform == "win32" else 0,
    )


def refresh(project: Project) -> None:
    """By the miner alone, whatever analyst the user last chose: a hook never spends money."""
    from stillroom.store.roster import Roster

    workspace = project.workspace
    with lock(workspace.folder / "refresh.lock"):
        entry = Roster(workspace.home).entries().get(workspace.identity.key)
        if not entry or entry.state != "running":  # Ours would supersede it.
            project.bootstrap(analyst="miner")


def archive(project: Project, session: str, transcript: str) -> None:
    from stillroom.hooks.usage import spool_calls

    sessions = sessions_folder(project.workspace.home)
    spool_calls(Session(sessions / session))
    # What an agent was told is kept for a while, since a conversation can be resumed.
    for folder in sessions.glob("*"):
        if time.time() - folder.stat().st_mtime > FORGOTTEN_SECONDS:
            spool_calls(Session(folder))
            shutil.rmtree(folder, ignore_errors=True)
    try:
        if Path(transcript).is_file():
            project.import_transcripts("claude", transcript)
    finally:
        project.rebuild_matrix()


def main(job: str, home: str, root: str, *arguments: str) -> None:
    try:
        project = Project(root, home=home)
        refresh(project) if job == "refresh" else archive(project, *arguments)
        note_success(Path(home), Path(root), job)
    except Exception as error:
        report(Path(home), Path(root), job, error)


if __name__ == "__main__":
    main(*sys.argv[1:])
