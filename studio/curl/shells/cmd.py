"""Words as Windows cmd and then curl's C runtime read them."""

import re

from studio.curl.command import Dialect
from studio.curl.shells.reader import Quoting, Reader, Script
from studio.curl.traced import Traced

_HEX = "[0-9A-Fa-f]{2}"
VARIABLE = re.compile(rf"%(?!{_HEX}%|{_HEX}[A-Za-z0-9]*%{_HEX})([A-Za-z_][A-Za-z0-9_]*)%")
"""`%NAME%`, but not the percent-encoding that looks like it."""
_LINE_BREAK = re.compile(r"\^\n\n")
_CONTINUATION = re.compile(r"\^[^\S\n]*(?:\n|\Z)")
_QUOTE = re.compile(r'((?:\^?\\)*+)(\^?")')
_SHIELDED_QUOTE = re.compile(r'(\\*+)(")')
_CARET = re.compile(r"\^(.)")
_BACKSLASHES = re.compile(r"(?:\^?\\)+")
_APOSTROPHES = re.compile(r"'([^']*)'(?!\S)")
_PLAIN = re.compile(r'[^\s"\\^%<>|&]+|\\+|[\s\S]')


class CmdReader(Reader):
    """cmd and the C runtime each count quotes their own way: `^"` is one to the runtime only, `\\"` to cmd only."""

    def __init__(self, source: Traced, dialect: Dialect) -> None:
        super().__init__(source, dialect)
        self._shielded = False
        # Older Chrome wrote carets inside plain quotes, where cmd keeps them. They were meant as escapes.
        self._quotes_shield = not re.search(r'\^\\\^"|\^%\^', source.text)
        self._opening: re.Match[str] | None = None

    def read(self) -> Script:
        script = super().read()
        if self._opening:
            self.close_quote(Quoting.EXPANDING, self._opening, None)
        return script

    def step(self) -> None:
        start = self.at
        if self._opening and (found := self.take(_LINE_BREAK)):
            self.put("\n", found)
        elif self.take(_CONTINUATION):
            pass
        elif found := self.take(_SHIELDED_QUOTE if self._shielded else _QUOTE):
            self._quote(found)
        elif found := self.take(VARIABLE):
            self.variable(found[1], found)
        elif not self._shielded and (found := self.take(_BACKSLASHES) or self.take(_CARET)):
            self.put(found[1] if found.re is _CARET else found[0].replace("^", ""), found)
        elif not self.in_word and self.take(_APOSTROPHES):
            # cmd has no single quotes, but docs that were adapted from bash keep them.
            self.begin(start)
            inside = self.source[start + 1 : self.at - 1]
            self.pieces.append(inside.sub(r"\^\n", lambda _: ""))
        elif self._opening or self.text[start] == ";" or not self.between_words():
            self.take(_PLAIN)
            self.keep(start, self.at)

    def _quote(self, found: re.Match[str]) -> None:
        backslashes = found[1].count("\\")
        toggles = self._quotes_shield and found[2] == '"'
        self._shielded ^= toggles
        self.put("\\" * (backslashes // 2) + '"' * (backslashes % 2), found)
        if backslashes % 2:
            return
        if not self._opening:
            self._opening = found
        elif self.text.startswith(found[2], self.at):
            self.at += len(found[2])
            self._shielded ^= toggles
            self.pieces.append(Traced.standing_for(self.source.between(found.start(2), self.at), '"'))
        else:
            self.close_quote(Quoting.EXPANDING, self._opening, found)
            self._opening = None
