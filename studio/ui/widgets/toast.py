"""A passing message that floats over the foot of a widget."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, QTimer
from PySide6.QtWidgets import QWidget

from studio.ui.theme import MARGIN, Tone
from studio.ui.widgets.buttons import Run
from studio.ui.widgets.labels import announce
from studio.ui.widgets.notices import Banner

_WIDEST = 680
_MILLISECONDS = 6000


class Toast(Banner):
    """A failure or a warning stays until it is dismissed."""

    def __init__(self, parent: QWidget, over: QWidget) -> None:
        super().__init__(closable=True)
        self._parent, self._over = parent, over
        self.setParent(parent)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()
        over.installEventFilter(self)

    def say(self, text: str, tone: Tone = Tone.ACCENT, actions: Sequence[tuple[str, Run]] = (), icon: str = "") -> None:
        super().say(text, tone, [(title, partial(self._take, run)) for title, run in actions], icon)
        self._place()
        self.raise_()
        announce(self, text)
        if tone in (Tone.DANGER, Tone.WARNING):
            self._timer.stop()
        else:
            self._timer.start(_MILLISECONDS * (2 if actions else 1))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        one_line = self.label.fontMetrics().horizontalAdvance(self.label.text()) + MARGIN
        wanted = self.sizeHint().width() - self.label.sizeHint().width() + one_line
        width = min(wanted, _WIDEST, self._over.width() - 2 * MARGIN)
        height = self.heightForWidth(width)
        corner = QPoint((self._over.width() - width) // 2, self._over.height() - height - MARGIN)
        self.setGeometry(QRect(self._over.mapTo(self._parent, corner), QSize(width, height)))

    def _take(self, run: Run) -> None:
        self.hide()
        run()
