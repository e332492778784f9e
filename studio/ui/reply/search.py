"""Finding text among a reply's keys and values."""

from collections.abc import Iterator
from typing import Any

from studio.output.paths import Location

PAUSE_EVERY = 2000


def search(value: dict[str, Any] | list[Any], text: str) -> Iterator[Location | None]:
    """Where a key or a value holds the text, in any case, top to bottom. None marks a good moment to pause."""
    wanted, seen = text.casefold(), 0

    def below(parent: Any, location: Location) -> Iterator[Location | None]:
        nonlocal seen
        for key, member in parent.items() if isinstance(parent, dict) else enumerate(parent):
            seen += 1
            if seen % PAUSE_EVERY == 0:
                yield None
            if (isinstance(key, str) and wanted in key.casefold()) or wanted in _text(member):
                yield (*location, key)
            if isinstance(member, dict | list):
                yield from below(member, (*location, key))

    return below(value, ())


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        return ""
    return "null" if value is None else str(value).casefold()
