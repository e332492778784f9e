"""A tool as the three texts of the LMSystems editor, and back."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from studio.curl.command import Place
from studio.curl.edits import make_shell_variable
from studio.curl.naming import tool_name
from studio.curl.parser import parse
from studio.curl.tidy import portable
from studio.output.fields import OutputField
from studio.tools.definition import Definition
from studio.tools.files import read_definition, read_input_pane, read_output_pane, write_output_pane
from studio.tools.problems import DefinitionError, Problem
from studio.tools.tool import Tool, read_command

EXTRAS = "x-curlsmith"
"""The member of the input schema that carries, for the way back, the options that the service does not have."""

_WHOLE_REPLY = OutputField(name="whole_reply", path="", primary=True)
_OPTIONS = {
    "literal": "The names that are kept literal may be read as variables.",
    "error_when": "The paths that mean failure are not checked.",
    "annotations": "Clients are not told whether the tool is read-only, destructive or idempotent.",
    "ask_first": "Calls do not wait for approval.",
    "result_limit": "The tool's own limit on the result does not apply.",
    "retry": "Failed requests are not retried.",
    "rate_limit": "There is no rate limit.",
    "cache_seconds": "Replies are not cached.",
}
_TRANSFORMS = "toString toInt toFloat trim first last length join keys keys_sort_last keys_sort_first"


@dataclass(frozen=True, slots=True)
class Texts:
    name: str
    command: str
    inputs: str
    outputs: str
    limits: tuple[str, ...]
    """What the tool does that the service's guide has no word for. The texts still hold it."""


def export(tool: Tool, values: Mapping[str, str], secrets: Mapping[str, str] | None = None) -> Texts:
    """Each secret that is not given is a placeholder. With no `secrets`, so is a key typed into the command."""
    definition = tool.definition
    line = portable(tool.command, secrets or {}, values)
    if secrets is None:
        # Read again with the values in it, since a key may be typed into one.
        inlined = read_command(definition.but(curl=line))
        named = make_shell_variable(inlined, {found.span: found.name for found in inlined.credentials})
        line = portable(read_command(definition.but(curl=named)), {}, {}) if inlined.credentials else line
    options = definition.model_dump(mode="json", include=set(_OPTIONS), exclude_defaults=True)
    schema = tool.inputs.schema | ({EXTRAS: options} if options else {})
    inputs = {"name": definition.name, "description": definition.description, "inputSchema": schema}
    shaped = definition.output_fields or definition.output_schema is not None
    return Texts(
        definition.name,
        line,
        json.dumps(inputs, indent=2, ensure_ascii=False),
        write_output_pane(definition if shaped else definition.but(output_fields=[_WHOLE_REPLY])).strip(),
        (*_input_limits(tool), *_output_limits(tool), *(_OPTIONS[name] for name in options)),
    )


def write_page(tools: Iterable[Texts]) -> str:
    """Markdown that shows the texts of each tool, and that can be imported."""
    parts = []
    for texts in tools:
        parts += [f"# {' '.join(texts.name.split())}", f"## Curl command\n\n```bash\n{texts.command}\n```"]
        parts.append(f"## Input schema\n\n```json\n{texts.inputs}\n```")
        parts.append(f"## Output schema\n\n```json\n{texts.outputs}\n```")
        if texts.limits:
            parts.append("## What differs on LMSystems\n\n" + "\n".join(f"- {limit}" for limit in texts.limits))
    return "\n\n".join(parts) + "\n"


def from_texts(command: str, inputs: str, outputs: str, name: str = "") -> Definition:
    """Either schema may be empty. `name` is for a tool whose input text gives none."""
    definition = Definition(name=name or tool_name(parse(command)), curl=command.strip())
    for title, text, read in (("Input schema", inputs, read_input_pane), ("Output schema", outputs, read_output_pane)):
        try:
            definition = read(text, definition) if text.strip() else definition
        except DefinitionError as error:
            raise DefinitionError(Problem(f"{title}: {found.message}") for found in error.problems) from error
    if definition.output_fields == [_WHOLE_REPLY]:
        definition = definition.but(output_fields=[])
    if definition.input_schema is None:
        return definition
    schema = dict(definition.input_schema)
    if isinstance(extras := schema.pop(EXTRAS, None), dict):
        options = {key: value for key, value in extras.items() if key in _OPTIONS}
        definition = read_definition(json.dumps(definition.model_dump(mode="json", exclude_unset=True) | options))
    return definition.but(input_schema=schema)


def _input_limits(tool: Tool) -> Iterator[str]:
    schema, command = tool.inputs.schema, tool.command
    files = {found.name for found in command.variables if found.place is Place.FILE}
    for name, described in schema.get("properties", {}).items():
        keys = described if isinstance(described, dict) else {}
        if name in files:
            yield f"The input {name} is a file's content, which the service cannot take."
        if name not in schema.get("required", []) and "default" not in keys:
            yield f"The input {name} is optional with no default: its part of the request may not be left out."
        if styles := [key for key in keys if key.startswith("x-")]:
            yield f"The input {name} is written into the request without its {' and '.join(styles)}."
        if command.filter and re.search(rf"\${re.escape(name)}\b", command.filter.program):
            yield f"The jq filter cannot read the input {name}."


def _output_limits(tool: Tool) -> Iterator[str]:
    for field in tool.definition.output_fields:
        if field.source == "headers":
            yield f"The field {field.name} reads a header, and the service reads only the body."
        elif re.search(r"\[(?!-?\d*\])", field.path):
            yield f"The path of the field {field.name} quotes or compares a member, which the service's paths cannot."
        if field.fields:
            yield f"The field {field.name} gives whole items, not just the members picked from them."
        if field.transform and field.transform.partition(":")[0] not in _TRANSFORMS.split():
            yield f"The service has no transform {field.transform}, which the field {field.name} uses."
