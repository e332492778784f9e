"""Streamable HTTP requests that stand alone: all of the 2026 era, and the older ones of a stateless server."""

import asyncio
from contextlib import AbstractAsyncContextManager

import anyio
from mcp.server.connection import Connection
from mcp.server.runner import ServerRunner
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.inbound import InboundModernRoute, classify_inbound_request, find_duplicated_routing_header
from mcp_types import JSONRPCRequest
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from studio.server.bodies import MESSAGE_BYTES, read_body, replay
from studio.server.context import ACCESS
from studio.server.direct_calls import read_message, run_call
from studio.server.grants import Access
from studio.server.protocol import McpServer


class Sessionless:
    """A call that wants no progress gets plain JSON, which takes much less time than an event stream.

    Behind a proxy every reply may become a stream, since its pings keep a slow call's connection open.
    """

    def __init__(self, server: McpServer, *, behind_proxy: bool) -> None:
        self._server = server
        self._behind_proxy = behind_proxy
        self._manager = StreamableHTTPSessionManager(server, stateless=True, max_request_body_size=MESSAGE_BYTES)

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def answer(self, access: Access, scope: Scope, receive: Receive, send: Send) -> None:
        """The request is cancelled if the client hangs up."""
        scope[ACCESS] = access
        request, body = Request(scope), await read_body(receive, access.grant.meter)
        call = None if self._behind_proxy or b"progressToken" in body else read_message(request, body)
        if not isinstance(call, JSONRPCRequest) or not (connection := _connection(call, request)):
            await self._manager.handle_request(scope, replay(body, receive), send)
            return
        # The SDK's own watch for a hang-up takes a task group, which is much of what is saved here.
        with anyio.CancelScope() as running:
            hang_up = asyncio.ensure_future(receive())
            hang_up.add_done_callback(lambda _: running.cancel())
            try:
                response = await run_call(ServerRunner(self._server, connection, None), call, request, malformed=400)
            finally:
                hang_up.cancel()
            await response(scope, receive, send)


def _connection(call: JSONRPCRequest, request: Request) -> Connection | None:
    """None unless it is a tool call whose envelope and headers pass the SDK's checks."""
    headers = request.headers.items()
    if call.method != "tools/call" or find_duplicated_routing_header(headers):
        return None
    route = classify_inbound_request({"method": call.method, "params": call.params}, headers=dict(headers))
    if not isinstance(route, InboundModernRoute):
        return None
    return Connection.from_envelope(route.protocol_version, route.client_info, route.client_capabilities)
