"""What there is to copy: a program for a framework, or an entry for an app that is not listed."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from studio.exchange.clients import json_settings
from studio.exchange.clients.connection import NAME
from studio.exchange.clients.launch import Launch
from studio.server.snippets import Snippet
from studio.ui import theme
from studio.ui.serving.switching import start_server
from studio.ui.tasks import spawn
from studio.ui.theme import TIGHT, Tone
from studio.ui.widgets.browser import PAGE_MARGIN
from studio.ui.widgets.buttons import Button, Run
from studio.ui.widgets.code import CodeEdit
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, column, row
from studio.ui.widgets.notices import Banner

if TYPE_CHECKING:
    from studio.ui.studio import Studio

_MARGINS = (PAGE_MARGIN, PAGE_MARGIN, PAGE_MARGIN, 0)


class CodeBox(QWidget):
    """Text under its title and a Copy button, which copies it unless it is given something else to do."""

    def __init__(self, title: str, text: str = "", copy: Run | None = None) -> None:
        super().__init__()
        self.editor = CodeEdit(title, read_only=True)
        self.editor.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.editor.set_text(text)
        self._button = Button("Copy", copy or (lambda: self.copy(self.editor.text())), kind="link", icon="copy")
        self._button.setAccessibleName(f"Copy: {title}")
        self.setLayout(column(row(Label(title), STRETCH, self._button), self.editor, gap=TIGHT, grow=self.editor))

    def copy(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self._button.setText("Copied")


class EntryPage(QWidget):
    def __init__(self, studio: "Studio") -> None:
        super().__init__()
        entry = json_settings.show("mcpServers", NAME, Launch.of(studio.session.workspace.root).entry())
        box = CodeBox("Entry", entry)
        about = (
            "Most apps that speak MCP take this entry in their settings. It holds no key, and works while Curlsmith "
            "is closed. For an app that asks for an address instead, use Copy URL in the toolbar."
        )
        heading = Label("Another app", font=theme.title_font())
        self.setLayout(column(heading, Label(about, Tone.MUTED, wrap=True), box, gap=14, margins=_MARGINS, grow=box))


class SnippetPage(QWidget):
    """The server's key is in what is copied, and never on the screen."""

    def __init__(self, studio: "Studio", snippet: Snippet) -> None:
        super().__init__()
        self._studio, self._snippet = studio, snippet
        install = CodeBox("Install", snippet.install)
        install.editor.setFixedHeight(install.editor.fontMetrics().height() + 19)
        address = studio.server.address or studio.server.wanted_address
        self._code = CodeBox("Program", snippet.code(address.url("KEY")), lambda: spawn(self, self._copy()))
        self._news = Banner()
        about = Label("Copy fills in the server's key, and turns the server on.", Tone.MUTED, wrap=True)
        heading = Label(snippet.title, font=theme.title_font())
        self.setLayout(column(heading, about, install, self._code, self._news, margins=_MARGINS, grow=self._code))

    async def _copy(self) -> None:
        studio = self._studio
        if await start_server(studio) and (address := studio.server.address):
            self._code.copy(self._snippet.code(address.url(studio.server.key)))
            self._news.say("It holds the server's key: keep it private. It works while the server is on.", Tone.SUCCESS)
        else:
            text = f"Nothing was copied. {studio.toast.label.text()} Choose another in Server settings."
            self._news.say(text, Tone.DANGER)
