"""Tab goes through the window's areas in reading order, whenever each was built."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def move_focus(present: QWidget, areas: Sequence[QWidget], *, forward: bool) -> None:
    """Within an area Qt's own order holds. A control goes with the first area that holds it, else last."""

    def place(control: QWidget) -> int:
        return next((number for number, area in enumerate(areas) if area.isAncestorOf(control)), len(areas))

    controls = dict.fromkeys((*_chain(present.window()), present))
    stops = sorted((control for control in controls if control is present or _takes_tab(control)), key=place)
    following = stops[(stops.index(present) + (1 if forward else -1)) % len(stops)]
    present.window().setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
    following.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)


def order_tabs(*controls: QWidget) -> None:
    for before, after in pairwise(controls):
        QWidget.setTabOrder(before, after)


def first_stop(area: QWidget) -> QWidget | None:
    return next(
        (control for control in _chain(area.window()) if area.isAncestorOf(control) and _takes_tab(control)), None
    )


def _chain(window: QWidget) -> Iterator[QWidget]:
    control = window.nextInFocusChain()
    while control is not None and control is not window:
        if control.window() is window:
            yield control
        control = control.nextInFocusChain()


def _takes_tab(control: QWidget) -> bool:
    wanted = control.focusPolicy() & Qt.FocusPolicy.TabFocus and control.focusProxy() is None
    return bool(wanted) and control.isVisible() and control.isEnabled()
