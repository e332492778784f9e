"""What the pipeline is handed by whoever runs it. Every method runs on the calls' event loop and must not block it."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address
from typing import Protocol

from studio.calls.errors import NotAllowed, SecretMissing
from studio.calls.outcome import Outcome
from studio.calls.permissions import Permission
from studio.calls.request import Request
from studio.tools.tool import Tool


@dataclass(frozen=True, slots=True)
class OAuthClient:
    """A secret whose value is an access token from `token_url`: by the refresh token if any, else by the client."""

    token_url: str
    client_id: str
    client_secret: str = field(default="", repr=False)
    refresh_token: str = field(default="", repr=False)
    scope: str = ""
    audience: str = ""
    in_body: bool = False
    """The client's id and secret go in the form, not in a Basic header."""


@dataclass(frozen=True, slots=True)
class Token:
    access: str = field(repr=False)
    renew_at: float | None = None
    """In seconds since the epoch, a little before it expires."""
    refresh: str = field(default="", repr=False)
    """The newest refresh token, which takes the place of the client's."""


Secret = str | OAuthClient


class Secrets(Protocol):
    """The secrets of one workspace or account. A store that cannot answer raises a CallError that says why."""

    async def read(self, name: str) -> Secret | None:
        """Asked on every call."""

    async def allows(self, permission: Permission) -> bool:
        """Asked on every call."""

    def remedy(self, error: SecretMissing | NotAllowed) -> str:
        """Tells the user how to mend that, in a sentence that follows the error's own."""

    def token_lock(self, name: str) -> AbstractAsyncContextManager[object]:
        """Excludes every other process that shares this secret. The wait for it can be cancelled."""

    async def load_token(self, name: str) -> Token | None:
        """What any process last saved, never from a cache. Replacing or deleting the secret drops its token."""

    async def save_token(self, name: str, token: Token) -> None: ...


class Recorder(Protocol):
    def record(self, outcome: Outcome, /) -> None:
        """Takes note of a call and returns at once; any writing happens later."""


class Approver(Protocol):
    async def __call__(self, tool: Tool, request: Request, client: str, /) -> bool:
        """Whether the user lets that client send this masked request."""


class AddressPolicy(Protocol):
    def __call__(self, address: IPv4Address | IPv6Address, /) -> bool:
        """Whether a connection may be made to this address."""
