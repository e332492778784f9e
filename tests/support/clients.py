"""The MCP SDK's client, and the bare messages for tests that look at HTTP itself."""

from urllib.parse import urlsplit

from mcp import Client
from mcp.client.sse import sse_client

HANDSHAKE, SESSIONLESS = "legacy", "2026-07-28"
ACCEPT = {"Accept": "application/json, text/event-stream"}
INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 0,
    "method": "initialize",
    "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bare", "version": "1"}},
}
INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}


def connect(server, mode=HANDSHAKE, **options):
    """For `async with`. The server is a URL of either transport, or StdioServerParameters."""
    over_sse = isinstance(server, str) and urlsplit(server).path.endswith("/sse")
    return Client(sse_client(server, timeout=60) if over_sse else server, mode=mode, cache=None, **options)


async def names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


def message(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def sessionless(method, capabilities=None, **params):
    """The `json` and `headers` of a request in the 2026 era."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": SESSIONLESS,
        "io.modelcontextprotocol/clientCapabilities": capabilities or {},
    }
    headers = ACCEPT | {"MCP-Protocol-Version": SESSIONLESS, "Mcp-Method": method}
    if "name" in params:
        headers["Mcp-Name"] = params["name"]
    return {"json": message(method, _meta=meta, **params), "headers": headers}


async def open_session(http, url, capabilities=None):
    """Shake hands over an aiohttp session. Returns the headers of the requests that follow."""
    opening = INITIALIZE | {"params": INITIALIZE["params"] | {"capabilities": capabilities or {}}}
    async with http.post(url, json=opening, headers=ACCEPT) as reply:
        headers = ACCEPT | {"Mcp-Session-Id": reply.headers["Mcp-Session-Id"]}
    async with http.post(url, json=INITIALIZED, headers=headers):
        return headers


async def next_event(stream):
    """The data of the next event in an aiohttp reply."""
    async for line in stream.content:
        if line.startswith(b"data:"):
            return line[5:].strip().decode()
    raise EOFError
