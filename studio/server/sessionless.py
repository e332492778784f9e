"""Streamable HTTP requests that stand alone: all of the 2026 era, and the older ones of a stateless server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from studio.server.bodies import MESSAGE_BYTES, read_body, replay
from studio.server.context import ACCESS
from studio.server.grants import Access
from studio.server.protocol import McpServer


class Sessionless:
    """A call that wants no progress gets plain JSON, which takes a third less time than an event stream.

    Behind a proxy every reply may become a stream, since its pings keep a slow call's connection open.
    """

    def __init__(self, server: McpServer, *, behind_proxy: bool) -> None:
        self._behind_proxy = behind_proxy
        self._streaming, self._plain = (
            StreamableHTTPSessionManager(server, None, plain, stateless=True, max_request_body_size=MESSAGE_BYTES)
            for plain in (False, True)
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._streaming.run(), self._plain.run():
            yield

    async def answer(self, access: Access, scope: Scope, receive: Receive, send: Send) -> None:
        """The request is cancelled if the client hangs up."""
        scope[ACCESS] = access
        body = await read_body(receive, access.grant.meter)
        if self._behind_proxy or (b"mcp-method", b"tools/call") not in scope["headers"] or b"progressToken" in body:
            await self._streaming.handle_request(scope, replay(body, receive), send)
            return
        # The SDK's own watch for a hang-up takes a task group, which is much of what is saved here.
        with anyio.CancelScope() as call:
            hang_up = asyncio.ensure_future(receive())
            hang_up.add_done_callback(lambda _: call.cancel())
            try:
                await self._plain.handle_request(scope, replay(body, receive), send)
            finally:
                hang_up.cancel()
