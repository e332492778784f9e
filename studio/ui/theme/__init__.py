"""Colours, fonts, spacing and icons."""

from studio.ui.theme.appearance import Mode, Theme, colour, current, icon
from studio.ui.theme.colours import Colour, Tone, method_colour
from studio.ui.theme.fonts import code_font, small_font, strong_font, text_font, title_font

TIGHT = 4
GAP = 8
"""Between neighbouring controls."""
MARGIN = 16
"""Between a pane's edge and its content."""

__all__ = [
    "GAP",
    "MARGIN",
    "TIGHT",
    "Colour",
    "Mode",
    "Theme",
    "Tone",
    "code_font",
    "colour",
    "current",
    "icon",
    "method_colour",
    "small_font",
    "strong_font",
    "text_font",
    "title_font",
]
