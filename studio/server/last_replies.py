"""Holds back the end of a client's input until its requests are answered. The SDK would drop them."""

import anyio
import mcp_types as types
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp.shared._stream_protocols import ReadStream, WriteStream
from mcp.shared.message import SessionMessage

from studio.server.protocol import CLOSED

Received = SessionMessage | Exception


class Replies(ObjectSendStream[SessionMessage]):
    """The server's messages. It knows what each side still owes the other."""

    def __init__(self, stream: WriteStream[SessionMessage]) -> None:
        self.owed: set[str] = set()
        self.questions: set[types.RequestId] = set()
        self.sent = anyio.Event()
        self._stream = stream

    async def send(self, item: SessionMessage) -> None:
        if isinstance(item.message, types.JSONRPCRequest):
            self.questions.add(item.message.id)
        await self._stream.send(item)
        if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
            self.owed.discard(str(item.message.id))
        self.sent.set()

    async def aclose(self) -> None:
        await self._stream.aclose()


class Requests(ObjectReceiveStream[Received]):
    """The client's messages. Once they have ended, each question to the client gets an error for its answer."""

    def __init__(self, stream: ReadStream[Received], replies: Replies) -> None:
        self._stream = stream
        self._replies = replies

    async def receive(self) -> Received:
        try:
            item = await self._stream.receive()
        except anyio.EndOfStream:
            return await self._after_end()
        match item.message if isinstance(item, SessionMessage) else None:
            case types.JSONRPCRequest(id=number, method=method) if method != "subscriptions/listen":
                self._replies.owed.add(str(number))
            case types.JSONRPCNotification(method="notifications/cancelled", params={"requestId": number}):
                self._replies.owed.discard(str(number))
            case types.JSONRPCResponse(id=number) | types.JSONRPCError(id=number):
                self._replies.questions.discard(number)
        return item

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def _after_end(self) -> SessionMessage:
        replies = self._replies
        while replies.owed:
            if replies.questions:
                return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=replies.questions.pop(), error=CLOSED))
            replies.sent = anyio.Event()
            await replies.sent.wait()
        raise anyio.EndOfStream
