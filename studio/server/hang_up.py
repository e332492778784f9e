"""Cancels a call whose client has gone."""

import asyncio

import anyio
from starlette.types import Message, Receive

PATIENCE_SECONDS = 0.02
"""A watch takes a task, which a call that ends sooner is spared."""


class HangUpWatch:
    """For a request whose body has been read. It must be closed."""

    def __init__(self, receive: Receive, running: anyio.CancelScope) -> None:
        self._waiting: asyncio.TimerHandle | asyncio.Future[Message]
        self._waiting = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self._watch, receive, running)

    def close(self) -> None:
        self._waiting.cancel()

    def _watch(self, receive: Receive, running: anyio.CancelScope) -> None:
        self._waiting = asyncio.ensure_future(receive())

        def on_end(waiting: asyncio.Future[Message]) -> None:
            if not waiting.cancelled():
                running.cancel()

        self._waiting.add_done_callback(on_end)
