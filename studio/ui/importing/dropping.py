"""Files and links that are dropped on a window."""

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget


class Drops(QObject):
    """Takes them anywhere in the widget's window, before an editor would paste their address as text."""

    dropped = Signal(str)

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        widget.setAcceptDrops(True)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Show and isinstance(watched, QWidget):
            watched.window().windowHandle().installEventFilter(self)
        if not (isinstance(event, QDropEvent) and (location := _location(event.mimeData()))):
            return False
        # A file manager would delete a file whose move was accepted.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() is QEvent.Type.Drop:
            self.dropped.emit(location)
        return True


def _location(data: QMimeData) -> str:
    """Of the one file or link; several at once are refused, so that none is silently left out."""
    urls = data.urls()
    if len(urls) != 1:
        return ""
    return urls[0].toString() if urls[0].scheme() in ("http", "https") else urls[0].toLocalFile()
