"""A request as people read it."""

from studio.calls.request import Request


def print_request(request: Request) -> str:
    """The method and URL, a line for each header, then an empty line and the body. Give it a masked request."""
    lines = [f"{request.method} {request.url}", *(f"{header.name}: {header.value}" for header in request.headers)]
    if request.body:
        lines += ["", request.body.decode(errors="backslashreplace")]
    return "\n".join(lines)
