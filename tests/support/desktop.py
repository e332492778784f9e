"""A real X display, with a keyboard and a clipboard that are worked from outside the program under test."""

import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.installs import run
from tests.support.processes import running

_CLIPBOARD = """
import sys
from PySide6.QtGui import QGuiApplication
app = QGuiApplication([])
app.clipboard().setText(sys.argv[1])
print("held", flush=True)
app.exec()
"""


@dataclass(frozen=True)
class Desktop:
    environment: dict[str, str]

    def xdotool(self, *arguments):
        return run("xdotool", *arguments, env=self.environment, timeout=120)

    def focus(self, title):
        """Waits for the window whose title matches."""
        self.xdotool("search", "--sync", "--onlyvisible", "--name", title, "windowfocus", "--sync")

    @contextmanager
    def copied(self, text):
        with running(sys.executable, "-c", _CLIPBOARD, text, env=self.environment, stdout=subprocess.PIPE) as owner:
            assert owner.stdout.readline()
            yield


@contextmanager
def desktop(environment):
    options = ("-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1600x900x24")
    with running("Xvfb", *options, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield Desktop(environment | {"DISPLAY": f":{int(server.stdout.readline())}"})
