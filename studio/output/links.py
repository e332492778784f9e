"""The `Link` header."""

import re

_LINK = re.compile(r'<([^<>]*)>((?:[^<"]++|"[^"]*")*+)')
_NEXT = re.compile(r';\s*rel\s*=\s*(?:next(?![\w-])|"(?:[^"]*\s)?next[\s"])', re.IGNORECASE)


def next_link(header: str) -> str | None:
    return next((link[1] for link in _LINK.finditer(header) if _NEXT.search(link[2])), None)
