"""What no host takes. The client shows these faults beforehand, and the host enforces them."""

import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass

from studio.calls.errors import CallError
from studio.calls.limits import Limits
from studio.curl.credentials import KNOWN_KEY
from studio.curl.template import Typed
from studio.exchange.publishing.messages import Source
from studio.tools.tool import Tool

TOOL_BYTES = 128 << 10
TOO_LARGE = f"It is over the {TOOL_BYTES >> 10} KiB that a hosted tool may take, with its values. Make it smaller."
_KEY = re.compile(rf"(?:(?<![\w-])|(?<=\\n)){KNOWN_KEY.pattern}")


def size_of(source: Source) -> int:
    return sum(len(text.encode(errors="replace")) for text in (source.file, *source.values, *source.values.values()))


def hosting_faults(tool: Tool, source: Source, public: bool) -> Iterator[str]:
    template = tool.template
    try:
        Limits(hosted=True).check(template.transfer, bool(template.proxy or template.proxy_login))
    except CallError as error:
        yield str(error)
    if size_of(source) > TOOL_BYTES:
        yield TOO_LARGE
    elif place := _place_of_key(tool, source, public):
        if public:
            yield f"A key is in {place}, and anyone can read a public tool. Make it a secret, such as $API_KEY."
        else:
            yield f"A key is in {place}. Keys go up only on request: publish it with secrets, or write $API_KEY there."


def written_keys(part: object) -> Iterator[str]:
    """The credentials in a template, whether its command or a workspace value holds them."""
    if isinstance(part, Typed):
        yield part.value
    elif isinstance(part, tuple):
        for item in part:
            yield from written_keys(item)
    elif is_dataclass(part):
        for field in fields(part):
            yield from written_keys(getattr(part, field.name))


def _place_of_key(tool: Tool, source: Source, public: bool) -> str | None:
    if tool.command.credentials or _KEY.search(tool.definition.curl):
        return "its command"
    if any(written_keys(tool.template)) or any(map(_KEY.search, source.values.values())):
        return "a workspace value that it uses"
    for name in sorted(tool.inputs.credentials):
        if any(tool.inputs.properties[name].get(key) for key in ("default", "const", "enum")):
            return f"the schema of its input {name}"
    return "its description or schemas" if public and _KEY.search(source.file) else None
