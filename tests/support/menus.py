"""Works the menu that is open, as a user does."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication


def offered():
    """The titles in the open menu."""
    return [action.text().partition("\t")[0] for action in QApplication.activePopupWidget().actions() if action.text()]


def take(title):
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text().partition("\t")[0] == title)
    assert action.isEnabled(), f"{title!r} is disabled"
    menu.setActiveAction(action)
    if not action.menu():
        QTest.keyClick(menu, Qt.Key.Key_Return)


def dismiss():
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Escape)
