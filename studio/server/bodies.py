"""Reads a posted message whole. One that is too long is refused in words that reach the model."""

import pydantic_core
from mcp_types import RequestId
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive

from studio.server.errors import Refusal
from studio.server.grants import Meter

MESSAGE_BYTES = 16 * 2**20
"""Room for 4 MiB of arguments from a client that writes all but ASCII as escapes, which triples them."""


async def read_body(receive: Receive, meter: Meter | None = None) -> bytes:
    """Raises Refusal as soon as it passes the limit, and ClientDisconnect if it is never finished."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > MESSAGE_BYTES:
            text = "The message is over 16 MiB, so nothing was sent. The arguments of a call may take 4 MiB."
            raise Refusal(413, text, _request_id(bytes(body[:1000])))
        if not message.get("more_body"):
            return await _metered(bytes(body), meter) if meter else bytes(body)
    raise ClientDisconnect


def replay(body: bytes, receive: Receive) -> Receive:
    """For a transport, which reads the body again."""
    unread = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return unread.pop() if unread else await receive()

    return receive_again


async def _metered(body: bytes, meter: Meter) -> bytes:
    try:
        await meter.message(body)
    except Refusal as refusal:
        refusal.request_id = _request_id(body[:1000])
        raise
    return body


def _request_id(start: bytes) -> RequestId | None:
    try:
        found = pydantic_core.from_json(start, allow_partial=True)["id"]
    except (ValueError, KeyError, TypeError):
        return None
    return found if type(found) in (int, str) else None
