"""The SSE transport: a stream from `/sse`, and messages posted to the address that the stream gives."""

import logging
import secrets
from contextlib import suppress

import anyio
from mcp.server.runner import serve_dual_era_loop
from mcp.server.sse import SseServerTransport
from starlette.types import Receive, Scope, Send

from studio.server.errors import Refusal
from studio.server.grants import Access
from studio.server.guards import Claim
from studio.server.protocol import McpServer

MESSAGES = "/messages/"

# It logs a traceback, with the text, for each malformed message; the client has been told already.
logging.getLogger("mcp.server.sse").disabled = True


class SseStreams:
    """Clients post without the key, so each stream's address is an unguessable ticket that ends with its key."""

    def __init__(self, server: McpServer, message_bytes: int) -> None:
        self._server = server
        self._message_bytes = message_bytes
        self._open: dict[str, tuple[Claim, SseServerTransport]] = {}

    async def open(self, claim: Claim, access: Access, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "GET":
            raise Refusal(405, "This address is for SSE clients. Streamable HTTP is at /mcp, with the same query.")
        ticket = MESSAGES + secrets.token_hex(16)
        transport = SseServerTransport(ticket, max_request_body_size=self._message_bytes)
        self._open[ticket] = claim, transport
        try:
            async with transport.connect_sse(scope, receive, send) as (incoming, outgoing):
                await serve_dual_era_loop(self._server, incoming, outgoing, lifespan_state=access)
        finally:
            del self._open[ticket]

    async def post(self, ticket: str, claim: Claim, scope: Scope, receive: Receive, send: Send) -> None:
        """A client that does show a key must show the stream's own."""
        opener, transport = self._open.get(ticket, (claim, None))
        if transport is None or not set(claim.keys) <= set(opener.keys):
            raise Refusal(404, "Session not found. Connect again.")
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            await transport.handle_post_message(scope, receive, send)
