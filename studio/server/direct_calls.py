"""Hands a posted tool call straight to the SDK's runner.

The SDK's transports would pass it through queues and tasks that take about as long as the call does. They still get
every other message, and every faulty one.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import anyio
import mcp_types as types
from mcp.server.runner import ServerRunner, modern_error_data
from mcp.shared.exceptions import NoBackChannelError
from mcp.shared.message import ServerMessageMetadata
from mcp.shared.transport_context import TransportContext
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import Response

from studio.server.grants import Access

JSON = "application/json"
Runner = ServerRunner[Access | None]


def read_message(request: Request, body: bytes) -> types.JSONRPCRequest | types.JSONRPCNotification | None:
    """None unless it is a sound request or notification from a client that takes plain JSON."""
    media_type, accepted = request.headers.get("content-type", "").partition(";")[0], request.headers.get("accept", "")
    if request.method != "POST" or media_type != JSON or JSON not in accepted:
        return None
    for kind in (types.JSONRPCRequest, types.JSONRPCNotification):
        try:
            return kind.model_validate_json(body)
        except ValidationError:
            continue
    return None


async def run_call(runner: Runner, call: types.JSONRPCRequest, request: Request, malformed: int = 200) -> Response:
    """`malformed` is the HTTP status for params that are not those of a call."""
    context = _Context(call.id, ServerMessageMetadata(request_context=request))
    try:
        result = await runner.on_request(context, call.method, call.params)
    except Exception as error:
        return error_reply(call, modern_error_data(error), malformed if isinstance(error, ValidationError) else 200)
    return _reply(types.JSONRPCResponse(jsonrpc="2.0", id=call.id, result=result))


def error_reply(call: types.JSONRPCRequest, error: types.ErrorData, status: int = 200) -> Response:
    return _reply(types.JSONRPCError(jsonrpc="2.0", id=call.id, error=error), status)


def _reply(message: types.JSONRPCResponse | types.JSONRPCError, status: int = 200) -> Response:
    return Response(message.model_dump_json(by_alias=True, exclude_unset=True), status, media_type=JSON)


@dataclass
class _Context:
    """The SDK's DispatchContext for a plain JSON reply, which has no room for any other message."""

    request_id: types.RequestId
    message_metadata: ServerMessageMetadata
    transport = TransportContext(kind="streamable-http", can_send_request=False)
    can_send_request = False

    @cached_property
    def cancel_requested(self) -> anyio.Event:
        return anyio.Event()

    async def send_raw_request(self, method: str, params: Mapping[str, Any] | None, opts: object = None) -> Any:
        raise NoBackChannelError(method)

    async def notify(self, method: str, params: Mapping[str, Any] | None, opts: object = None) -> None:
        """Dropped."""

    async def progress(self, progress: float, total: float | None = None, message: str | None = None) -> None:
        """Dropped."""
