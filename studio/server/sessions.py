"""The sessions of Streamable HTTP's handshake era.

The SDK's session manager can neither give each session its own access nor end those of one key.
"""

import secrets
from dataclasses import dataclass

from anyio.abc import TaskGroup, TaskStatus
from mcp.server.runner import serve_loop
from mcp.server.streamable_http import StreamableHTTPServerTransport
from starlette.types import Message, Receive, Scope, Send

from studio.server.bodies import read_body, replay
from studio.server.errors import Refusal
from studio.server.grants import Access
from studio.server.lifetime import Lifetime, within
from studio.server.protocol import McpServer


@dataclass(frozen=True, slots=True)
class Session:
    access: Access
    transport: StreamableHTTPServerTransport


class Sessions:
    def __init__(self, server: McpServer, tasks: TaskGroup, lifetime: Lifetime, idle_seconds: float) -> None:
        self._server = server
        self._tasks = tasks
        self._lifetime = lifetime
        self._idle_seconds = idle_seconds
        self._open: dict[str, Session] = {}

    async def open(self, access: Access, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer a request that names no session. Only a sound handshake leaves one behind."""
        body = await read_body(receive)
        session_id, accepted = secrets.token_hex(16), False
        # Plain JSON replies cost a quarter of the time of event streams.
        transport = StreamableHTTPServerTransport(
            session_id, is_json_response_enabled=True, idle_timeout=self._idle_seconds
        )

        async def send_and_watch(message: Message) -> None:
            nonlocal accepted
            accepted = accepted or message.get("status") == 200
            await send(message)

        await self._tasks.start(self._run, session_id, Session(access, transport))
        try:
            await transport.handle_request(scope, replay(body, receive), send_and_watch)
        finally:
            if not accepted:
                await transport.terminate()

    async def resume(self, session_id: str, access: Access, scope: Scope, receive: Receive, send: Send) -> None:
        session = self._open.get(session_id)
        if session is None or session.access != access:
            raise Refusal(404, "Session not found. Connect again.")
        await session.transport.handle_request(scope, replay(await read_body(receive), receive), send)

    async def _run(self, session_id: str, session: Session, *, task_status: TaskStatus[None]) -> None:
        async with session.transport.connect() as (incoming, outgoing):
            assert session.transport.idle_scope is not None
            self._open[session_id] = session
            try:
                # The transport outlives these scopes, so that calls in flight are told of the end.
                with session.transport.idle_scope, within(self._lifetime, session.access.grant.lifetime):
                    task_status.started()
                    await serve_loop(
                        self._server, incoming, outgoing, lifespan_state=session.access, session_id=session_id
                    )
            finally:
                del self._open[session_id]
                await session.transport.terminate()
