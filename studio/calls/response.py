"""A reply as it came off the wire."""

from dataclasses import dataclass

from studio.calls.request import Request


@dataclass(frozen=True, slots=True, repr=False)
class Response:
    """Decompressed, but neither decoded nor redacted."""

    request: Request
    """The one that it answers: after redirects, the last."""
    status: int
    reason: str
    headers: tuple[tuple[str, str], ...]
    body: bytes
    redirected: bool = False

    def values(self, name: str) -> list[str]:
        """Of the headers with that lower-case name."""
        return [value for key, value in self.headers if key.lower() == name]

    def header(self, name: str) -> str:
        return next(iter(self.values(name)), "")
