"""Keeps the schema in step with the variables that are deleted from the command, and typed again."""

import re

from studio.output.values import Schema
from studio.tools.definition import Definition
from studio.ui.inputs.kinds import listed, members
from studio.ui.inputs.schema_edits import with_member, with_required, without_member


class LostInputs:
    """Goes by the text, not the parser: a quote that is half typed hides variables that are still there."""

    def __init__(self) -> None:
        self._lost: dict[str, tuple[Schema, bool]] = {}

    def follow(self, definition: Definition, curl: str) -> Definition:
        """The definition with that command. An agent is not asked for a deleted input, but its settings can return."""
        schema = before = definition.input_schema or {}
        for name, member in members(before).items():
            if _mentions(definition.curl, name) and not _mentions(curl, name):
                self._lost[name] = member, name in listed(before, "required")
                schema = without_member(schema, name)
        for name, (member, required) in self._lost.items():
            if name not in members(schema) and _mentions(curl, name) and not _mentions(definition.curl, name):
                schema = with_required(with_member(schema, name, member), name, required)
        return definition.but(curl=curl, input_schema=definition.input_schema if schema is before else schema)


def _mentions(curl: str, name: str) -> bool:
    """As a variable of the command, or of its jq filter."""
    return f"{{{name}}}" in curl or f"<{name}>" in curl or bool(re.search(rf"\${re.escape(name)}\b", curl))
