"""Why a server did not start, or a client was turned away. No message holds a key."""

from studio.server.address import Address


class ServerError(Exception):
    pass


class SubsetError(ServerError):
    """An id or slug does not select exactly one served tool."""


class ListenError(ServerError):
    """The address cannot be listened on."""


class PortBusy(ListenError):
    def __init__(self, busy: Address, free: Address) -> None:
        super().__init__(f"Port {busy.port} is in use by another program. Port {free.port} is free.")
        self.free = free


class Refusal(ServerError):
    """A request is answered with this HTTP status and goes no further."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
