"""`$ref`: the part of a document that a JSON pointer names."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote


def pointed_at(document: Any, steps: Iterable[str]) -> Any:
    """Takes the pointer's steps with their percent-encoding undone. Raises LookupError."""
    for step in steps:
        members = {str(index): item for index, item in enumerate(document)} if isinstance(document, list) else document
        if not isinstance(members, dict):
            raise LookupError(step)
        document = members[step.replace("~1", "/").replace("~0", "~")]
    return document


def referred(root: Any, reference: str) -> Any:
    """None unless it points at something within `root`. No other kind is ever followed."""
    start, *steps = reference.split("/")
    try:
        return pointed_at(root, map(unquote, steps)) if start == "#" else None
    except LookupError:
        return None
