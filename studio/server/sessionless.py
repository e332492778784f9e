"""Streamable HTTP requests that stand alone: all of the 2026 era, and the older ones of a stateless server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.types import Message, Receive, Scope, Send

from studio.server.protocol import McpServer


class Sessionless:
    """Each entry point cancels its request when the client hangs up."""

    def __init__(self, server: McpServer, message_bytes: int) -> None:
        self._streaming = StreamableHTTPSessionManager(server, stateless=True, max_request_body_size=message_bytes)
        self._plain = StreamableHTTPSessionManager(
            server, stateless=True, json_response=True, max_request_body_size=message_bytes
        )
        self.streaming = self._streaming.handle_request
        """Can send notices before the result, and pings that keep a proxy from closing a slow call."""
        self.quick = RequestBodyLimitMiddleware(self._call, message_bytes)
        """For a tool call: plain JSON unless it asks for progress, which saves a third of the time."""

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._streaming.run(), self._plain.run():
            yield

    async def _call(self, scope: Scope, receive: Receive, send: Send) -> None:
        unread = [await receive()]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        if b"progressToken" in unread[0].get("body", b""):
            await self.streaming(scope, receive_again, send)
            return
        # The SDK's own watch for a hang-up takes a task group, which is most of what is saved here.
        with anyio.CancelScope() as call:
            hang_up = asyncio.ensure_future(receive())
            hang_up.add_done_callback(lambda _: call.cancel())
            try:
                await self._plain.handle_request(scope, receive_again, send)
            finally:
                hang_up.cancel()
