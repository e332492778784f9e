"""What became of one call."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from studio.calls.errors import CallError
from studio.calls.reply import Reply
from studio.calls.request import Request
from studio.calls.result import Result
from studio.calls.sent import Sent
from studio.tools.tool import Tool


@dataclass(frozen=True, slots=True)
class Outcome:
    """Gives out no credential but those typed into `tool`, so all the rest may be shown and stored."""

    tool: Tool
    client: str
    sent: Sent
    started: float
    """In seconds since the epoch."""
    seconds: float
    result: Result
    """What the caller is told, on failure too."""
    reply: Reply | None = None
    """Redacted, whatever its status. None if there was none."""
    error: CallError | None = None
    """Why the call stopped short. A reply that reports a failure is only `result.is_error`."""
    cached: bool = False

    @property
    def arguments(self) -> Mapping[str, Any]:
        return self.sent.arguments

    @property
    def request(self) -> Request | None:
        return self.sent.request
