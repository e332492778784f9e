"""The icon in the forms that Windows and macOS take."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

_SIDES = {".ico": 256, ".icns": 1024}


def write_icon(drawing: Path, path: Path) -> Path:
    reader = QImageReader(str(drawing))
    reader.setScaledSize(QSize(_SIDES[path.suffix], _SIDES[path.suffix]))
    if not reader.read().save(str(path)):
        raise SystemExit(f"Qt could not turn {drawing} into {path}.")
    return path
