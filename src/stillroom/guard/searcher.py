"""Runs ast-grep rules in a process of its own. A few nested relations can take for ever, and cannot be interrupted."""

import atexit
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec

_turn = threading.Lock()


def matching_lines(rule: dict[str, Any], code: str, grammar: str, seconds: float) -> list[int]:
    """Raises `TimeoutError` if the rule takes longer, and `RuntimeError` as ast-grep does."""
    with _turn:
        searcher, answer = _searcher(os.getpid()), b""
        assert searcher.stdin
        assert searcher.stdout
        try:
            with suppress(OSError):
                searcher.stdin.write(msgspec.json.encode((rule, code, grammar, seconds)) + b"\n")
                searcher.stdin.flush()
                answer = searcher.stdout.readline()
        finally:
            if not answer:
                _searcher.cache_clear()
                _stop(searcher)
    if not answer:
        raise TimeoutError
    lines: list[int] | str = msgspec.json.decode(answer)
    if isinstance(lines, str):
        raise RuntimeError(lines)
    return lines


@cache
def _searcher(_process: int) -> subprocess.Popen[bytes]:
    # `-P` keeps the current folder, which may be the repository, off the import path.
    searcher = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    atexit.register(_stop, searcher)
    return searcher


def _stop(searcher: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), searcher:
        searcher.kill()


def _serve() -> None:
    import faulthandler

    from ast_grep_py import SgRoot

    from stillroom.guard.matchers import pattern_lines

    for request in sys.stdin.buffer:
        rule, code, grammar, seconds = msgspec.json.decode(request)
        root = SgRoot(code, grammar).root()
        faulthandler.dump_traceback_later(seconds, exit=True)  # The one timer that needs no turn in the interpreter.
        try:
            answer = msgspec.json.encode(pattern_lines(rule, root, grammar))
        except RuntimeError as error:
            answer = msgspec.json.encode(str(error))
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.buffer.write(answer + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
