"""An MCP client for Streamable HTTP that costs far less than any server, so that the server is what is measured."""

import asyncio
import itertools
import json

import httptools

HANDSHAKE, SESSIONLESS = ERAS = "2025-11-25", "2026-07-28"
CLIENT = {"name": "benchmark", "version": "1"}
INITIALIZE = {"protocolVersion": HANDSHAKE, "capabilities": {}, "clientInfo": CLIENT}
ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": SESSIONLESS,
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}


def message(method, params, number=None):
    numbered = {} if number is None else {"id": number}
    return json.dumps({"jsonrpc": "2.0", **numbered, "method": method, "params": params}).encode()


class Client(asyncio.Protocol):
    """One connection, with one request at a time."""

    def __init__(self, port, key, era):
        self._era, self._numbers = era, itertools.count(1)
        self._parser = httptools.HttpResponseParser(self)
        self._head = (
            f"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nAuthorization: Bearer {key}\r\n"
            "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
            f"MCP-Protocol-Version: {era}\r\n"
        )
        self._session, self._chunks, self._reply = "", [], None

    @classmethod
    async def connect(cls, port, key, era):
        loop = asyncio.get_running_loop()
        _, client = await loop.create_connection(lambda: cls(port, key, era), "127.0.0.1", port)
        if era == HANDSHAKE:
            await client._post(message("initialize", INITIALIZE, 0))
            await client._post(message("notifications/initialized", {}))
        return client

    async def call(self, name, arguments):
        """The tool's result."""
        params, headers, number = {"name": name, "arguments": arguments}, "", next(self._numbers)
        if self._era == SESSIONLESS:
            params["_meta"], headers = ENVELOPE, f"Mcp-Method: tools/call\r\nMcp-Name: {name}\r\n"
        reply = json.loads(await self._post(message("tools/call", params, number), headers))
        assert reply["id"] == number and "result" in reply, reply
        return reply["result"]

    def close(self):
        self._transport.close()

    def _post(self, body, headers=""):
        self._reply = asyncio.get_running_loop().create_future()
        head = f"{self._head}{self._session}{headers}Content-Length: {len(body)}\r\n\r\n"
        self._transport.write(head.encode() + body)
        return self._reply

    def connection_made(self, transport):
        self._transport = transport

    def connection_lost(self, error):
        if self._reply and not self._reply.done():
            self._reply.set_exception(ConnectionError("The server hung up."))

    def data_received(self, data):
        self._parser.feed_data(data)

    def on_header(self, name, value):
        if name.lower() == b"mcp-session-id":
            self._session = f"Mcp-Session-Id: {value.decode()}\r\n"

    def on_body(self, chunk):
        self._chunks.append(chunk)

    def on_message_complete(self):
        self._reply.set_result(b"".join(self._chunks))
        self._chunks.clear()
