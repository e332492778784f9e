"""A line of text that is edited where it stands."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QLineEdit

_PASSING = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)


class QuietField(QLineEdit):
    """Looks like text until it is pointed at, and shows its start while it is not being edited.

    The first click on a name selects it, since a name is more often replaced than amended.
    """

    entered = Signal()

    def __init__(self, placeholder: str, *, is_name: bool) -> None:
        super().__init__(placeholderText=placeholder)
        self.setProperty("kind", "quiet")
        self._is_name = is_name

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if self._is_name and event.reason() is Qt.FocusReason.MouseFocusReason:
            QTimer.singleShot(0, self, self.selectAll)  # After the press, which places the caret.
        if event.reason() not in _PASSING:
            self.entered.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in _PASSING:
            self.setCursorPosition(0)
