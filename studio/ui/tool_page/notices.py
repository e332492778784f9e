"""The news above a tool: a file changed outside, a failed save, a moved key, a fault."""

from functools import partial

from PySide6.QtWidgets import QBoxLayout, QWidget

from studio.ui.document import Document
from studio.ui.tasks import spawn
from studio.ui.theme import MARGIN, TIGHT, Tone
from studio.ui.widgets.layout import column
from studio.ui.widgets.notices import Banner


class ToolNotices(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._file, self._off, self._refusal = Banner(), Banner(), Banner(closable=True)
        self._moves: list[Banner] = []
        self.banners: QBoxLayout = column(
            self._file, self._off, self._refusal, gap=TIGHT, margins=(MARGIN, 0, MARGIN, 0)
        )
        self.setLayout(self.banners)
        document.file.changed.connect(self._show_file)
        document.keys.changed.connect(self._show_moves)
        document.changed.connect(self._show_state)
        document.refused.connect(self._refuse)
        self._show_file()
        self._show_moves()
        self._show_state()

    def _show_file(self) -> None:
        file = self._document.file
        theirs = ("Use the file's", file.take_theirs)
        if file.fault:
            again = ("Try again", lambda: spawn(file, file.save()))
            text = f"Not saved, but kept as a draft. {file.fault}"
            self._file.say(text, Tone.DANGER, [again, theirs] if file.dispute else [again])
        elif file.dispute:
            mine = ("Keep mine", lambda: spawn(file, file.save(overwrite=True)))
            self._file.say(f"{file.dispute} You have edited it too.", Tone.WARNING, [mine, theirs])
        else:
            self._file.hide()

    def _show_moves(self) -> None:
        keys = self._document.keys
        for old in self._moves:
            old.hide()
            old.deleteLater()
        self._moves = [Banner(closable=True) for _ in keys.moves]
        for banner, move in zip(self._moves, keys.moves, strict=True):
            self.banners.addWidget(banner)
            undo = ("Not a secret", partial(lambda move: spawn(keys, keys.put_back(move)), move))
            banner.say(move.notice, Tone.SUCCESS if move.lasting else Tone.WARNING, [undo], icon="key")
            banner.dismissed.connect(partial(keys.dismiss, move))

    def _show_state(self) -> None:
        self._refusal.hide()
        if self._document.definition.enabled:
            self._off.hide()
        elif self._off.isHidden():
            self._off.say("Disabled: agents do not see this tool.", Tone.MUTED, [("Enable", self._enable)], "eye-slash")

    def _enable(self) -> None:
        self._document.edit("Enable", enabled=True)
        spawn(self._document, self._document.file.save())

    def _refuse(self) -> None:
        problem = self._document.problems[0]
        if not self._document.definition.curl.strip():
            self._refusal.say("Paste a curl command first.")
        else:
            self._refusal.say(f"Nothing was sent. {problem.message}", Tone.DANGER)
        if problem.span:
            self._document.revealed.emit(problem.span)
