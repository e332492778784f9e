"""A call's arguments and request, fit to be shown and stored."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from studio.calls.redaction import Redactor
from studio.calls.request import Request


class Sent:
    """Masks when first asked, so that the caller need not wait for it: the history asks later, on its own thread."""

    def __init__(
        self,
        arguments: Mapping[str, Any],
        masked: Callable[[], Request] | None = None,
        credentials: Sequence[str] = (),
    ) -> None:
        self._arguments, self._masked, self._credentials = arguments, masked, credentials

    @cached_property
    def arguments(self) -> Mapping[str, Any]:
        """As they were given, without those in a credential's place."""
        return {name: self._redactor.value(value) for name, value in self._arguments.items()}

    @cached_property
    def request(self) -> Request | None:
        """None if the call failed before it was bound."""
        return self._masked and self._redactor.request(self._masked())

    @cached_property
    def _redactor(self) -> Redactor:
        """A caller that knows a key may pass it as any argument."""
        redactor = Redactor(self._credentials if self._masked else ())
        return Redactor(()) if redactor.value(self._arguments) is self._arguments else redactor
