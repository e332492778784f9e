"""A reply as it came off the wire."""

from dataclasses import dataclass

from studio.calls.reply import Reply
from studio.calls.request import Request


@dataclass(frozen=True, slots=True, repr=False)
class Response:
    request: Request
    """The one that it answers: after redirects, the last."""
    reply: Reply
    """Not yet redacted."""
    redirected: bool = False
