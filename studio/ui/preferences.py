"""The window's own memory: its theme, its size and where its dividers stand."""

from platformdirs import user_config_path
from PySide6.QtCore import QSettings


def preferences() -> QSettings:
    """Apart from the state file, so that the window can be drawn before anything else is loaded."""
    return QSettings(str(user_config_path("curlsmith", appauthor=False) / "window.ini"), QSettings.Format.IniFormat)
