"""A dialog with a list at the left, and a page about the chosen item at the right."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QDialog, QFrame, QLayout, QScrollArea, QTreeWidgetItem, QWidget

from studio.ui import theme
from studio.ui.theme import GAP, MARGIN, Colour, Tone
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.item_list import Item, ItemList
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import Rule, column, row
from studio.ui.widgets.notices import Banner

PAGE_MARGIN = 22


class SideList(ItemList):
    chosen = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.currentItemChanged.connect(self.chosen)
        self._groups: Mapping[str, Sequence[Item]] = {}
        theme.current().changed.connect(self._recolour)

    def fill(self, groups: Mapping[str, Sequence[Item]], key: str = "") -> None:
        """Choose that key, else the one chosen before, else the first. `chosen` is not emitted."""
        before, scroll = self.key, self.verticalScrollBar().value()
        self._groups = groups
        with QSignalBlocker(self):
            self.clear()
            rows = {}
            for title, items in groups.items():
                if items:
                    self._add_heading(title)
                    rows.update({item.key: self._add(item) for item in items})
            self.verticalScrollBar().setValue(scroll)
            if rows:
                self.setCurrentItem(rows.get(key) or rows.get(before) or next(iter(rows.values())))

    def _recolour(self) -> None:
        self.fill(self._groups)

    def _add_heading(self, title: str) -> None:
        heading = QTreeWidgetItem(self, [title])
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        heading.setFirstColumnSpanned(True)
        heading.setFont(0, theme.small_font())
        heading.setForeground(0, theme.colour(Colour.MUTED))

    def _add(self, item: Item) -> QTreeWidgetItem:
        shown = self.add(item)
        shown.setFirstColumnSpanned(not item.note)
        shown.setIcon(0, theme.icon(item.icon, item.colour))
        return shown


def side_panel(title: str, width: int, content: QLayout) -> QFrame:
    heading = Label(title, font=theme.title_font())
    heading.setContentsMargins(GAP, 0, 0, 0)
    side = QFrame()
    side.setObjectName("browserSide")
    side.setFixedWidth(width)
    side.setLayout(column(heading, content, margins=(10, PAGE_MARGIN, 10, 12), grow=content))
    return side


class Browser(QDialog):
    """Each change takes effect at once, so there is nothing to confirm. `buttons` stand under the list."""

    def __init__(self, parent: QWidget, title: str, footnote: str, *buttons: Button) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        self.list = SideList(f"{title}: list")
        self.notice = Banner()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._close = Button("Close", self.reject)
        self.side = column(self.list, *buttons, grow=self.list)
        note = Label(footnote, Tone.MUTED, font=theme.small_font(), wrap=True)
        foot = row(note, self._close, gap=MARGIN, margins=(PAGE_MARGIN, 12, PAGE_MARGIN, 12), grow=note)
        notice = row(self.notice, margins=(PAGE_MARGIN, 0, PAGE_MARGIN, 12))
        main = column(self._scroll, notice, Rule(), foot, gap=0, grow=self._scroll)
        self.setLayout(row(side_panel(title, 264, self.side), main, gap=0, grow=main))
        self.setMinimumSize(760, 440)
        self.resize(920, 610)
        self.list.setFocus()

    def show_page(self, page: QWidget) -> None:
        """It takes the place of the last, which may have had the keyboard."""
        if old := self._scroll.takeWidget():
            if self.focusWidget() in (None, self._close):
                self.list.setFocus()
            old.deleteLater()
        self._scroll.setWidget(page)
        self.setTabOrder(self._last_stop(), self._close)

    def _last_stop(self) -> QWidget:
        """New widgets join the end of the tab order, which is behind Close."""
        stop = self.previousInFocusChain()
        while stop and not (stop.focusPolicy() & Qt.FocusPolicy.TabFocus and stop is not self._close):
            stop = stop.previousInFocusChain()
        return stop or self.list
