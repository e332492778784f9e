"""A loopback HTTP proxy. It answers plain requests itself, and tunnels to one given port."""

import asyncio

from tests.support.api import Answer, Listener, read_request, relay


class Proxy(Listener):
    def __init__(self, tunnel_port=None, tls=None):
        super().__init__(tls)
        self.requests = []
        self._tunnel_port = tunnel_port

    async def converse(self, reader, writer):
        while True:
            seen = await read_request(reader)
            self.requests.append(seen)
            if seen.method == "CONNECT" and self._tunnel_port:
                break
            writer.write(Answer(407 if seen.method == "CONNECT" else 200, json={"via": "proxy"}).render(seen.method))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._tunnel_port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(relay(reader, far_writer), relay(far_reader, writer))
