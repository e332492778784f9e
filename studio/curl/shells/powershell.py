"""Words as PowerShell reads them."""

import re

from studio.curl.damage import CURLY_DOUBLE, CURLY_SINGLE, INVISIBLE
from studio.curl.shells.reader import Quoting, Reader, Word

_PLAIN = re.compile(rf"""[^\s'"$`<>|&;{CURLY_DOUBLE}{CURLY_SINGLE}{INVISIBLE}]+|[\s\S]""")
_CONTINUATION = re.compile(r"`[^\S\n]*(?:\n|\Z)")
_ESCAPE = re.compile(r"`([\s\S])")
_LETTERS = dict(zip("0abefnrtv", "\0\a\b\x1b\f\n\r\t\v", strict=True))
_VARIABLE = re.compile(r"(?i)\$(?:(?:env:)?([a-z_][a-z0-9_]*)|\{(?:env:)?([a-z_][a-z0-9_]*)\}|\(\$env:(\w+)\))")
_SUBSTITUTION = re.compile(r"\$\([^)\n]*\)?")
_PARENTHESES = re.compile(r"\([^)\n]*\)?")
_INSIDE = re.compile(rf"""[^'"$`\n{CURLY_DOUBLE}{CURLY_SINGLE}]+|[\s\S]""")
_OLD_JSON = re.compile(r'[\s\[]*\{\s*\\"')
# Opening, closing, a doubled quote that stands for one, and what is expanded inside.
_QUOTES = [
    (re.compile(opening), re.compile(closing), re.compile(doubled), kind)
    for opening, closing, doubled, kind in (
        (r"@'[^\S\n]*\n", r"\n'@", "(?!)", Quoting.BLOCK),
        (r'@"[^\S\n]*\n', r'\n"@', "(?!)", Quoting.EXPANDING),
        ("'", "'", "''", Quoting.SINGLE),
        ('"', '"', '""', Quoting.EXPANDING),
        (f"[{CURLY_SINGLE}]", rf"['{CURLY_SINGLE}](?!\S)", "(?!)", Quoting.SINGLE),
        (f"[{CURLY_DOUBLE}]", rf'["{CURLY_DOUBLE}](?!\S)', "(?!)", Quoting.EXPANDING),
    )
]


class PowerShellReader(Reader):
    def step(self) -> None:
        start = self.at
        if self.take(_CONTINUATION):
            self.end_word(start)
        elif not self.in_word and (found := self.take(_PARENTHESES)):
            self.refuse_substitution(found)
        elif not (self._quote() or self._expansion() or self.between_words()):
            self.take(_PLAIN)
            self.keep(start, self.at)

    def end_word(self, end: int) -> None:
        """Before 7.3, PowerShell needed a backslash before each of JSON's quotes, and curl never saw it."""
        words = self.statement.words
        count = len(words)
        super().end_word(end)
        if len(words) > count and _OLD_JSON.match(words[-1].value.text):
            value = words[-1].value.sub(r'(?<!\\)(\\++)"', lambda found: "\\" * (len(found[1]) // 2) + '"')
            words[-1] = Word(value, words[-1].span)

    def _quote(self) -> bool:
        for start, end, doubled, kind in _QUOTES:
            if opening := self.take(start):
                self.begin(opening.start())
                self.close_quote(kind, opening, self._inside(end, doubled, kind))
                return True
        return False

    def _inside(self, end: re.Pattern[str], doubled: re.Pattern[str], kind: Quoting) -> re.Match[str] | None:
        while self.at < len(self.text):
            if found := self.take(doubled):
                self.put(found[0][0], found)
            elif found := self.take(end):
                return found
            elif not (kind is Quoting.EXPANDING and self._expansion()) and (found := self.take(_INSIDE)):
                self.keep(*found.span())
        return None

    def _expansion(self) -> bool:
        if found := self.take(_ESCAPE):
            self.put(_LETTERS.get(found[1], found[1]), found)
        elif found := self.take(_VARIABLE):
            self.variable(found[1] or found[2] or found[3], found)
        elif found := self.take(_SUBSTITUTION):
            self.refuse_substitution(found)
        return found is not None
