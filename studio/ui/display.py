"""Whether Qt can draw here."""

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QApplication


def describe_display() -> str:
    """Starts Qt, which aborts the process if it cannot."""
    return f"Qt {qVersion()} starts on {QApplication([]).platformName()}."
