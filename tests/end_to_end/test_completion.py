"""Completion, installed and used with the Tab key in a real bash."""

import os
import subprocess
import sys

import pytest

from tests.support.serving import CURLSMITH, Home

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="Needs bash 4 and a terminal")]

TYPED = {
    "doc\t": "doctor",
    "call --dry\t": "call --dry-run",
    "call ti\t": "call tide_times",
    "connect cur\t": "connect cursor",
    "secret del\t": "secret delete",
    "import api.y\t": "import api.yaml",
}


def test_tab_completes_commands_options_tools_and_files(tmp_path):
    home = Home(tmp_path)
    home.write_tool("tide_times", "curl https://api.example.com")
    (tmp_path / "api.yaml").touch()
    environment = home.environment | {"PATH": f"{CURLSMITH.parent}:{os.defpath}", "TERM": "dumb"}
    subprocess.run(["bash", "-c", "curlsmith --install-completion; exit"], env=environment, check=True)

    # Ctrl+A goes to the line's start, so each completed line is written down and not run.
    keys = "".join(f"curlsmith {typed}\x01echo >>completed \n" for typed in TYPED) + "exit\n"
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as typing, open(terminal, "rb+", buffering=0) as streams:  # noqa: PTH123
        options = {"stdin": streams, "stdout": streams, "stderr": streams, "start_new_session": True}
        typing.write(keys.encode())
        subprocess.run(["bash", "-i"], env=environment, cwd=tmp_path, timeout=150, **options)
    assert (tmp_path / "completed").read_text("utf-8").splitlines() == [f"curlsmith {line}" for line in TYPED.values()]
