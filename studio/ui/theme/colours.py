"""The roles that colours play. Each theme file gives a colour for every one."""

from enum import StrEnum, auto


class Colour(StrEnum):
    CANVAS = auto()
    """Behind the toolbar and the tool list."""
    SURFACE = auto()
    """Behind the panes."""
    FIELD = auto()
    RAISED = auto()
    HOVER = auto()
    SELECTED = auto()
    BORDER = auto()
    BORDER_STRONG = auto()

    TEXT = auto()
    MUTED = auto()
    FAINT = auto()

    ACCENT = auto()
    ACCENT_HOVER = auto()
    ACCENT_TEXT = auto()
    ACCENT_SOFT = auto()
    ON_ACCENT = auto()
    SUCCESS = auto()
    SUCCESS_SOFT = auto()
    WARNING = auto()
    WARNING_SOFT = auto()
    DANGER = auto()
    DANGER_SOFT = auto()

    KEYWORD = auto()
    OPTION = auto()
    URL = auto()
    KEY = auto()
    STRING = auto()
    NUMBER = auto()
    INPUT = auto()
    INPUT_SOFT = auto()
    SECRET = auto()
    SECRET_SOFT = auto()
    VALUE = auto()
    VALUE_SOFT = auto()


class Tone(StrEnum):
    """What a label, badge or banner means; the style sheet colours it."""

    PLAIN = auto()
    MUTED = auto()
    FAINT = auto()
    ACCENT = auto()
    SUCCESS = auto()
    WARNING = auto()
    DANGER = auto()


_METHODS = {
    "GET": Colour.SUCCESS,
    "POST": Colour.URL,
    "PUT": Colour.WARNING,
    "PATCH": Colour.KEYWORD,
    "DELETE": Colour.DANGER,
}


def method_colour(method: str) -> Colour:
    return _METHODS.get(method.upper(), Colour.MUTED)
