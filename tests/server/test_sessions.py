import asyncio
import gc
from collections import Counter

import aiohttp

from tests.support.api import until
from tests.support.clients import INITIALIZE, message, next_event, open_session, sessionless

CALL = {"name": "tides", "arguments": {"port": "a"}}
PER_CLIENT = {
    "Access",
    "Connection",
    "HttpToolsProtocol",
    "JSONRPCDispatcher",
    "MemoryObjectSendStream",
    "RequestResponseCycle",
    "SseServerTransport",
    "StreamableHTTPServerTransport",
}


def leftovers():
    """The server's objects that stand for a client, its socket or its session."""
    gc.collect()
    kinds = Counter(map(type, gc.get_objects()))
    return Counter(
        {
            kind: count
            for kind, count in kinds.items()
            if kind.__name__ in PER_CLIENT and "aiohttp" not in kind.__module__
        }
    )


async def in_session(http, served):
    headers = await open_session(http, served.url())
    stream = await http.get(served.url(), headers=headers)
    async with http.post(served.url(), json=message("tools/call", **CALL), headers=headers) as reply:
        assert not (await reply.json())["result"].get("isError")
    return stream


async def over_sse(http, served):
    stream = await http.get(served.url("sse"))
    messages = served.root + await next_event(stream)
    for sent in (INITIALIZE, message("tools/call", **CALL)):
        await http.post(messages, json=sent)
        assert '"result"' in await next_event(stream)
    return stream


async def without_session(http, served):
    await http.post(served.url(), **sessionless("tools/call", **CALL))
    listen = sessionless("subscriptions/listen", notifications={"toolsListChanged": True})
    return await http.post(served.url(), **listen)


async def test_two_hundred_clients_that_vanish_leave_nothing_behind(serve, api):
    served = await serve(idle_seconds=3)
    before = leftovers()
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
        streams = []
        for _ in range(50):
            clients = (in_session, in_session, over_sse, without_session)
            streams += await asyncio.gather(*(client(http, served) for client in clients))
        assert len(api.requests) == 200
        assert (leftovers() - before).total() > 200
        for stream in streams:
            stream.connection.transport.abort()
    grant = await served.keys.check(served.keys.key, frozenset())
    await until(lambda: not grant.lifetime.scopes)
    await until(lambda: not leftovers() - before)
