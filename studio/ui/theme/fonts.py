"""The type scale, measured from the system's font so that the user's text size holds."""

from PySide6.QtGui import QFont, QFontDatabase
from PySide6.QtWidgets import QApplication

_CODE_FAMILIES = ["JetBrains Mono", "SF Mono", "Menlo", "Cascadia Mono", "Consolas", "DejaVu Sans Mono"]


def text_font(scale: float = 1, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setWeight(weight)
    return font


def small_font() -> QFont:
    return text_font(0.92)


def strong_font() -> QFont:
    return text_font(1, QFont.Weight.DemiBold)


def title_font() -> QFont:
    return text_font(1.3, QFont.Weight.DemiBold)


def code_font() -> QFont:
    font = text_font(0.95)
    font.setFamilies([*_CODE_FAMILIES, QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()])
    font.setStyleHint(QFont.StyleHint.Monospace)
    # A command must look as it is typed: `--` and `!=` are two characters each.
    font.setFeature(QFont.Tag("calt"), 0)
    font.setFeature(QFont.Tag("liga"), 0)
    return font
