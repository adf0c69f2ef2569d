"""What the benchmarks share: copies of repositories, homes of their own, and timing side by side."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from stillroom.syntax.languages import language_name

STILLROOM = str(Path(sys.executable).with_name("stillroom"))
Clock = Callable[[], float]

# Keeps the peers from calling home or leaving a daemon behind.
QUIET_PEERS = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
}


def environment(home: Path) -> dict[str, str]:
    """A home of its own for each tool, and byte-compiled imports as after an install."""
    home.mkdir(parents=True, exist_ok=True)
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return inherited | QUIET_PEERS | {"HOME": str(home), "STILLROOM_HOME": str(home / "stillroom")}


def run(command: Sequence[str | Path], folder: Path, env: Mapping[str, str] | None = None, given: str = "") -> str:
    done = subprocess.run(command, cwd=folder, env=env, input=given, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} exited with {done.returncode}: {done.stderr or done.stdout}")
    return done.stdout


def git(root: Path, *words: str) -> str:
    settings = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    return run(["git", *settings, *words], root)


def copy_of(repository: Path, folder: Path) -> Path:
    return _in_git(shutil.copytree(repository, folder, symlinks=True))


def ten_copies(repository: Path, folder: Path) -> Path:
    """As one repository, each source file made distinct so that none comes from the cache."""
    for number in range(10):
        copy = shutil.copytree(repository, folder / f"copy{number}", True, shutil.ignore_patterns(".git"))
        for path in copy.rglob("*"):
            if language_name(path.name) and path.is_file() and not path.is_symlink():
                path.write_bytes(path.read_bytes() + b"\n" * (number + 1))
    return _in_git(folder)


def _in_git(root: Path) -> Path:
    if not (root / ".git").exists():  # One peer works only in git, and only with two commits.
        for words in (["init"], ["add", "-A"], ["commit", "-m", "Start"], ["commit", "--allow-empty", "-m", "On"]):
            git(root, *words)
    return root


def processor_time(running: Iterable[int] = ()) -> float:
    """Of this process, its children that have ended, and those with these ids. The steadier clock on a busy Linux."""
    import resource

    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    others = sum(time.clock_gettime(~process << 3 | 2) for process in running)  # As clock_getcpuclockid numbers them.
    return time.process_time() + ended.ru_utime + ended.ru_stime + others


def timed(work: Callable[..., object], *arguments: object, clock: Clock = time.perf_counter) -> float:
    started = clock()
    work(*arguments)
    return clock() - started


def medians(contenders: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """The contenders take turns, so that a drift in the machine's speed meets them all alike."""
    times = [[measure() for measure in contenders.values()] for _ in range(rounds)]
    return {name: statistics.median(column) for name, column in zip(contenders, zip(*times, strict=True), strict=True)}


def in_turns(rounds: int, *actions: Callable[[], object], clock: Clock = time.perf_counter) -> list[float]:
    """The median time of each action."""
    return list(
        medians({str(at): partial(timed, each, clock=clock) for at, each in enumerate(actions)}, rounds).values()
    )


def peak_gigabytes(command: Sequence[str], folder: Path, env: Mapping[str, str]) -> float:
    """The most memory that a command and all its children held at once; shared pages count once. Linux only."""

    def held(process: str) -> int:
        try:
            own = Path(f"/proc/{process}/smaps_rollup").read_text().partition("\nPss:")[2].split()[:1]
            children = [
                child for path in Path(f"/proc/{process}/task").glob("*/children") for child in path.read_text().split()
            ]
        except OSError:
            return 0
        return sum(map(int, own)) + sum(map(held, children))

    peak = 0
    with subprocess.Popen(
        command, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as running:
        while running.poll() is None:
            peak = max(peak, held(str(running.pid)))
            time.sleep(0.05)
    return peak * 1024 / 1e9
