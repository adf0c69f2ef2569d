"""Timing whole processes, side by side."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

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


def seconds(command: Sequence[str], folder: Path, env: Mapping[str, str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    return time.perf_counter() - started


def medians(contenders: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """The contenders take turns, so that a drift in the machine's speed meets them all alike."""
    times = [[measure() for measure in contenders.values()] for _ in range(rounds)]
    return {name: statistics.median(column) for name, column in zip(contenders, zip(*times, strict=True), strict=True)}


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
