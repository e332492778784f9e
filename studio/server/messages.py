"""Tools and results in MCP's own words. They are plain dicts, which cost far less than its models."""

import base64
from typing import Any

from studio.calls.result import Attachment, Result
from studio.tools.tool import Tool

Json = dict[str, Any]


def tool_message(tool: Tool) -> Json:
    listed = {
        "name": tool.slug,
        "title": tool.definition.name,
        "description": tool.definition.description or tool.definition.name,
        "inputSchema": tool.inputs.listed,
        "annotations": {
            "readOnlyHint": tool.hints.read_only,
            "destructiveHint": tool.hints.destructive,
            "idempotentHint": tool.hints.idempotent,
        },
    }
    return listed if tool.shape.listed_schema is None else listed | {"outputSchema": tool.shape.listed_schema}


def result_message(result: Result) -> Json:
    message: Json = {"content": [{"type": "text", "text": result.text}], "isError": result.is_error}
    if result.attachment:
        message["content"].append(_block(result.attachment))
    if result.structured is not None:
        message["structuredContent"] = result.structured
    return message


def _block(attachment: Attachment) -> Json:
    data = base64.b64encode(attachment.data).decode()
    if attachment.kind in ("image", "audio"):
        return {"type": attachment.kind, "mimeType": attachment.media_type, "data": data}
    # The request's URL will not do for a name, since it may hold a secret.
    return {"type": "resource", "resource": {"uri": "curlsmith:reply", "mimeType": attachment.media_type, "blob": data}}
