"""Tells the values in a command that are worth making inputs, and those that the docs never meant to be sent."""

import re

from studio.curl.credentials import words_of

_NOUNS = """OWNER|REPO|REPOSITORY|ORG|ORGANIZATION|USER|USERNAME|PASSWORD|PROJECT|ACCOUNT|DOMAIN|SUBDOMAIN|HOST|HOSTNAME
    |REGION|BRANCH|BUCKET|WORKSPACE|TENANT|INSTANCE|EMAIL|PATH|ID|NAME|NUMBER|KEY|TOKEN|SECRET|SLUG|SHA|URL|HERE"""
_STAND_IN = re.compile(
    rf"""(?:[A-Z]+_)*(?:{_NOUNS})
    | (?i:(?:your|insert|replace|enter)[-_\ ][\w\ -]{{2,40}}|your(?:domain|company|site|org|store|api)\w*
        |my[-_](?:domain|company|site|org|api[-_]?key|token)|\w*[-_]?(?:x{{4,}}|\.\.\.|…|\*{{3,}})|x{{3}})
    | :[a-z]\w{{1,40}} | <[^\W\d][\w.\ -]{{1,40}}> | \{{\{{?\ ?[^\W\d][\w.\ -]{{1,40}}\}}\}}? | \[[A-Z][A-Z_\ -]+\]""",
    re.VERBOSE,
)
_ID = re.compile(r"\d+|(?=.*\d)[\w-]{8,}")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})")


def is_stand_in(value: str) -> bool:
    return len(value) <= 60 and bool(_STAND_IN.fullmatch(value))


def is_id(segment: str) -> bool:
    """Whether a path segment names one thing. A date there is the API's version."""
    return bool(_ID.fullmatch(segment)) and not re.fullmatch(r"\d{4}-\d\d(-\d\d)?|v\d\w*", segment)


def input_name(key: str) -> str:
    """A valid name from a key: the key itself if it is one."""
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", key) and not key.isupper():
        return key
    words = [word for word in words_of(key) if word not in ("your", "my", "insert", "here") and not word.isdigit()]
    return "_".join(words[-4:]) or "value"


def typed(value: str) -> str | int | bool:
    """The value of a pair, with the type that it plainly has."""
    if _NUMBER.fullmatch(value):
        return int(value)
    return value == "true" if value in ("true", "false") else value
