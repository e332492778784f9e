"""Finds and works the window's controls as a user does: by what they say."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget


def matching(root, name, kind=QWidget):
    """The visible controls that have that text or accessible name."""
    return [
        widget
        for widget in root.findChildren(kind)
        if widget.isVisible()
        and (widget.accessibleName() == name or (isinstance(widget, QAbstractButton) and widget.text() == name))
    ]


def find(root, name, kind=QWidget):
    found = matching(root, name, kind)
    assert found, f"nothing visible is called {name!r}"
    return found[0]


def click(root, name):
    button = find(root, name, QAbstractButton)
    assert button.isEnabled(), f"{name!r} is disabled"
    point = button.rect().center()
    point.setX(min(point.x(), 10))  # A check box may be wider than the part that takes a click.
    QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=point)


def press(widget, keys):
    """A shortcut such as `Ctrl+Z`, sent to whatever has the keyboard in that widget's window."""
    if not widget.isActiveWindow() and not QApplication.activePopupWidget():
        widget.window().activateWindow()
        assert QTest.qWaitForWindowActive(widget.window(), 60_000)
    QTest.keySequence(widget.window().focusWidget() or widget, QKeySequence(keys))


def paste(widget, text):
    QGuiApplication.clipboard().setText(text)
    widget.setFocus()
    press(widget, "Ctrl+V")


def retype(field, text):
    field.setFocus()
    press(field, "Ctrl+A")
    QTest.keyClicks(field, text)


def shown_text(root):
    return "\n".join(label.text() for label in root.findChildren(QLabel) if label.isVisible())
