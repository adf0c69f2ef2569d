"""Runs the gateway on uvicorn: in the foreground, or beside a command that uses it."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from stillroom.errors import StillroomError, UsageError
from stillroom.memory.tuning import Tuning

KEY_VARIABLE = "STILLROOM_GATEWAY_KEY"
_START_SECONDS = 120
_STOP_SECONDS = 10


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(
            f"cannot listen on {host} port {port} ({error.strerror}); stop what is there or choose another"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    home: Path, host: str, port: int, key: str, tuning: Tuning, announce: Callable[[str], object], by_model: bool
) -> None:
    """Serve until interrupted. `announce` is given the address once connections are taken."""
    import uvicorn

    from stillroom.gateway.app import create_app
    from stillroom.memory.embeddings import configured_embedder
    from stillroom.memory.pipeline import Pipeline

    pipeline: type[Pipeline] = Pipeline
    if by_model:
        from stillroom.analysts.claude.layers import ModelPipeline

        pipeline = ModelPipeline
    with listen(host, port) as listener:
        app = create_app(home, key, tuning, configured_embedder(), pipeline)
        announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_STOP_SECONDS,
        )
        uvicorn.Server(config).run([listener])


@contextmanager
def started(
    log: Path, environment: dict[str, str], arguments: list[str], keep: bool = False
) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """A gateway in a process of its own, and its address. Unless kept, it is stopped afterwards."""
    command = [sys.executable, "-P", "-m", "stillroom", "gateway", *arguments]
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=environment,
            cwd=log.parent,
            start_new_session=keep,
        )
    address = None
    try:
        address = _address(process, log)
        yield address, process
    finally:
        if not (keep and address):
            process.terminate()
            process.wait()


def _address(process: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        ended, lines = process.poll() is not None, log.read_text(errors="replace").split("\n")[:-1]
        if ended:
            raise UsageError(
                f"the gateway did not start: {lines[-1].removeprefix('stillroom: ') if lines else f'see {log}'}"
            )
        if address := next((line for line in lines if line.startswith("http://")), None):
            return address.strip()
        time.sleep(0.02)
    raise StillroomError(f"the gateway did not start within {_START_SECONDS} seconds; see {log}")
