"""Makes Undo and Redo in a pane's text fields the tool's own, so that they work across all panes."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication, QWidget

_Key = QKeySequence.StandardKey


class SharedUndo(QObject):
    """A field keeps its own undo if it sets `own_undo`, edits a cell, or is in a dialog."""

    def __init__(self, pages: QWidget) -> None:
        super().__init__(pages)
        self._pages = pages
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._watch)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A field claims a shortcut by accepting this event, so it is not shown it.
        claim = event.type() == QEvent.Type.ShortcutOverride
        return claim and isinstance(event, QKeyEvent) and (event.matches(_Key.Undo) or event.matches(_Key.Redo))

    def _watch(self, _old: QWidget | None, field: QWidget | None) -> None:
        if field is None or not self._pages.isAncestorOf(field):
            return
        holder: QWidget | None = field
        while holder is not None:
            if holder.property("own_undo") or isinstance(holder, QAbstractItemView):
                return
            holder = holder.parentWidget()
        field.installEventFilter(self)
