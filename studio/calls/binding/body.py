"""Fills a request's body."""

import re
import secrets
from collections.abc import Iterator

from studio.calls.binding.filling import Filling
from studio.calls.errors import ArgumentError
from studio.curl.template import Field, Form, Multipart, Template, Text

# The endings that curl knows. The machine's own list would make one tool send different bytes in different places.
_TYPES = {
    "gif": "image/gif", "jpg": "image/jpeg", "jpeg": "image/jpeg", "png": "image/png", "svg": "image/svg+xml",
    "txt": "text/plain", "htm": "text/html", "html": "text/html", "pdf": "application/pdf", "xml": "application/xml",
}  # fmt: skip
_PERCENT = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A"})
_BACKSLASH = str.maketrans({'"': '\\"', "\\": "\\\\", "\r": "%0D", "\n": "%0A"})


def bind_body(template: Template, filling: Filling) -> tuple[bytes | None, str | None]:
    """The body, and its boundary if it has parts."""
    body, boundary = template.body, None
    if body is None:
        return None, None
    if isinstance(body, Form):
        text = "&".join(filled for pair in body.pairs for filled in filling.pairs(pair))
    elif isinstance(body, Multipart):
        boundary = "-" * 24 + secrets.token_hex(11)
        disposition = "form-data" if _content_type(template).lower().startswith("multipart/form-data") else "attachment"
        parts = (part for field in body.fields for part in _parts(field, disposition, body.backslashes, filling))
        text = "".join(f"--{boundary}\r\n{part}\r\n" for part in parts) + f"--{boundary}--\r\n"
    else:
        text = filling.text(body)
        _check_written_parts(template, body, text)
    return text.encode(errors="surrogateescape"), boundary


def _content_type(template: Template) -> str:
    lines = (line for line in template.headers if line.name.lower() == "content-type")
    return _written(next((line.value for line in lines), ("multipart/form-data",)))


def _written(text: Text) -> str:
    return "".join(part for part in text if isinstance(part, str))


def _check_written_parts(template: Template, body: Text, filled: str) -> None:
    """Browsers paste a multipart body as plain text, so its boundary is known to the caller."""
    found = re.search(r'boundary="?([^";]+)', _content_type(template))
    if found and filled.count(f"--{found[1]}") != _written(body).count(f"--{found[1]}"):
        raise ArgumentError("An argument holds the boundary between the body's parts, and cannot be sent.")


def _parts(field: Field, disposition: str, backslashes: bool, filling: Filling) -> Iterator[str]:
    values = filling.repeated(field.value)
    filling.in_header = True
    name, filename, content_type = (
        None if text is None else filling.optional(text) for text in (field.name, field.filename, field.content_type)
    )
    filling.in_header = False
    if name is None:
        return
    table = _BACKSLASH if backslashes else _PERCENT
    head = f"Content-Disposition: {disposition}" + (f'; name="{name.translate(table)}"' if name else "")
    if filename is not None:
        head += f'; filename="{filename.translate(table)}"'
        content_type = content_type or ("." in filename and _TYPES.get(filename.rpartition(".")[2].lower())) or None
    content_type = content_type or ("application/octet-stream" if field.upload else None)
    lines = [head, *([f"Content-Type: {content_type}"] if content_type else []), *field.headers]
    for value in values:
        yield "\r\n".join([*lines, "", value])
