"""The stdio transport. It needs no key: whoever launched the process is its only client."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import cast

import anyio
from mcp.server.runner import serve_dual_era_loop
from mcp.server.stdio import stdio_server

from studio.server.grants import Access, Grant
from studio.server.last_replies import Replies, Requests
from studio.server.open_files import allow_many_sockets
from studio.server.protocol import McpServer
from studio.server.toolbox import Toolbox


async def serve_stdio(toolbox: Toolbox) -> None:
    """Serve until stdin has ended and its requests are answered, stdout is closed, or this is cancelled."""
    allow_many_sockets()
    try:
        async with stdio_server(cast(anyio.AsyncFile[str], _input_lines())) as (incoming, outgoing):
            replies, access = Replies(outgoing), Access(Grant(toolbox))
            await serve_dual_era_loop(McpServer(), Requests(incoming, replies), replies, lifespan_state=access)
    except* BrokenPipeError:
        pass


async def _input_lines() -> AsyncIterator[str]:
    """Read by a daemon thread, since the SDK's own read cannot be cancelled and would hold up Ctrl+C and SIGTERM."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    def read() -> None:
        # On a copy, since Python aborts at exit if a thread is blocked in `sys.stdin`.
        copy = os.dup(sys.stdin.fileno())
        if sys.platform == "win32":
            # There a waiting read also blocks a library that looks at the standard input as it loads.
            with Path(os.devnull).open("rb") as nothing:
                os.dup2(nothing.fileno(), sys.stdin.fileno())
        with suppress(RuntimeError), os.fdopen(copy, encoding="utf-8", errors="replace") as stream:
            try:
                for line in stream:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
            finally:
                loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read, name="stdin", daemon=True).start()
    while line := await lines.get():
        yield line
