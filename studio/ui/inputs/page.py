"""A scrolling page whose content is made anew when the schema changes."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

from studio.ui.widgets.notices import EmptyState


class Page(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def fill(self, layout: QLayout) -> None:
        """Show new content, keeping the scroll position, and the focus on the control of the same name."""
        focused, scroll = self.window().focusWidget(), self.verticalScrollBar().value()
        name = focused.accessibleName() if focused and self.isAncestorOf(focused) else ""
        if name:
            self.setFocus()  # Else it would jump to another pane when its control goes.
        # The old content may be in the middle of the signal that led here.
        if old := self.takeWidget():
            old.deleteLater()
        content = QWidget()
        content.setLayout(layout)
        self.setWidget(content)
        mend_tab_order(content)
        self.verticalScrollBar().setValue(scroll)
        if control := next((found for found in _controls(layout) if name and found.accessibleName() == name), None):
            control.setFocus()

    def reveal(self, widget: QWidget) -> None:
        """Scroll to the widget, once it has been laid out."""
        QTimer.singleShot(0, widget, lambda: self.ensureWidgetVisible(widget, 0, 24))


def no_inputs() -> QWidget:
    text = "An input is what the agent fills in. Click a value in the command and choose Make input, or type {a_name}."
    return EmptyState("textbox", "No inputs yet", text)


def mend_tab_order(changed: QWidget) -> None:
    """Make Tab follow the layout of the page that holds the widget: Qt puts each new control last in the window."""
    page: QWidget | None = changed
    while page and not isinstance(page, Page):
        page = page.parentWidget()
    if page and (content := page.widget()):
        anchor = page.previousInFocusChain()
        while anchor and anchor is not page and anchor.focusPolicy() == Qt.FocusPolicy.NoFocus:
            anchor = anchor.previousInFocusChain()
        chain_tabs(anchor or page, content)


def chain_tabs(first: QWidget, content: QWidget) -> None:
    """From `first`, Tab goes through the content's controls as they are laid out."""
    if layout := content.layout():
        for before, after in pairwise(dict.fromkeys([first, *_controls(layout)])):
            QWidget.setTabOrder(before, after)


def _controls(layout: QLayout) -> Iterator[QWidget]:
    for index in range(layout.count()):
        item = layout.itemAt(index)
        assert item is not None
        widget = item.widget()
        if widget and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield widget
        elif inner := widget.layout() if widget else item.layout():
            yield from _controls(inner)
