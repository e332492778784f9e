"""What a freely selected part of the command means to the API."""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote, unquote_plus

from studio.curl import edits
from studio.curl.command import Example, Place
from studio.curl.source import Span
from studio.tools.tool import read_command
from studio.ui.document import Document
from studio.ui.inputs.kinds import parsed

_PROBE = "the_selected_text"
_DECODERS: dict[Place, Callable[[str], str]] = {
    Place.PATH: unquote,
    Place.QUERY: unquote_plus,
    Place.FORM: unquote_plus,
}


def located(document: Document, example: Example) -> Example:
    """A free selection with its place in the request, and its text as the API reads it there."""
    if example in document.command.examples:
        return example
    curl = edits.make_input(document.command, example.span, _PROBE)
    probe = Span(at := curl.index(_PROBE), at + len(_PROBE))
    variables = read_command(document.definition.but(curl=curl), document.values).variables
    found = next((found for found in variables if found.span.overlaps(probe)), None)
    if found is None:
        return example
    text = str(example.value)
    if found.place is Place.JSON:
        quoted = text if found.bare else f'"{text}"'
        value = text if (value := parsed(quoted)) == quoted else value
    else:
        value = _DECODERS.get(found.place, str)(text)
    return replace(example, value=value, place=found.place)
