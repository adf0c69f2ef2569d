"""The SDK's stdio transport, on pipes that the event loop reads and writes itself.

Left alone, it hands each read, write and flush to a thread, which takes longer than most answers do.
"""

import asyncio
import os
import stat
import sys
from collections.abc import AsyncIterator
from typing import Any

MAX_REQUEST_BYTES = 64 << 20


class _Wire:
    """What the transport uses of a text file."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def __aiter__(self) -> AsyncIterator[str]:
        try:
            async for line in self._reader:
                yield line.decode(errors="replace")
        except ValueError:  # Its id cannot be read, so only the end of the server tells the client.
            sys.stderr.write(f"stillroom: a request was over {MAX_REQUEST_BYTES >> 20} MiB; send less at a time\n")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        await self._writer.drain()


async def take_pipes() -> Any:
    """Stdin and stdout for `stdio_server`, or None where the loop cannot wait on them and the SDK's own will do."""
    modes = [os.fstat(stream).st_mode for stream in (0, 1)]
    if sys.platform == "win32" or os.path.sameopenfile(0, 1) or not all(map(_is_pipe, modes)):
        return None
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # As the SDK does: nothing else, child processes included, may read a request or write among the answers.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit=MAX_REQUEST_BYTES)
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), incoming)
    pipe, protocol = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), outgoing
    )
    pipe.set_write_buffer_limits(0)  # So that a flush leaves nothing behind.
    return _Wire(reader, asyncio.StreamWriter(pipe, protocol, None, loop))


def _is_pipe(mode: int) -> bool:
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)
