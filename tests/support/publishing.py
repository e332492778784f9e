"""Works the Publish dialog as a user does."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QTreeWidget

from tests.support.ui import click, find, matching, retype


def ready(root, name):
    """Whether that button shows and can be pressed."""
    return any(button.isEnabled() for button in matching(root, name, QAbstractButton))


def click_when_ready(qtbot, root, name):
    qtbot.waitUntil(lambda: ready(root, name))
    click(root, name)


def sign_in(publish, url, key):
    retype(find(publish, "Host address"), url)
    retype(find(publish, "Account key"), key)
    QTest.keyClick(find(publish, "Account key"), Qt.Key.Key_Return)


def copied(qtbot, root, name):
    click_when_ready(qtbot, root, name)
    return QGuiApplication.clipboard().text()


def rows(root, name):
    """Each row's note, by its title."""
    view = find(root, name, QTreeWidget)
    items = map(view.topLevelItem, range(view.topLevelItemCount()))
    return {item.text(0): item.text(1) for item in items}


def go_to(root, name, title):
    view = find(root, name, QTreeWidget)
    view.setFocus()
    view.setCurrentItem(view.findItems(title, Qt.MatchFlag.MatchExactly)[0])
    return view


def tick(root, name, title):
    QTest.keyClick(go_to(root, name, title), Qt.Key.Key_Space)
