"""Ends sessions, streams and calls together: when their key is revoked, or the server stops."""

from collections.abc import Iterator
from contextlib import contextmanager

import anyio


class Lifetime:
    def __init__(self) -> None:
        self.ended = False
        self.scopes: set[anyio.CancelScope] = set()

    def end(self) -> None:
        """Cancel all that runs `within` this lifetime, now or later."""
        self.ended = True
        for scope in self.scopes:
            scope.cancel()


@contextmanager
def within(*lifetimes: Lifetime) -> Iterator[anyio.CancelScope]:
    """A block that is left quietly as soon as one of those lifetimes ends."""
    with anyio.CancelScope() as scope:
        for lifetime in lifetimes:
            lifetime.scopes.add(scope)
            if lifetime.ended:
                scope.cancel()
        try:
            yield scope
        finally:
            for lifetime in lifetimes:
                lifetime.scopes.discard(scope)
