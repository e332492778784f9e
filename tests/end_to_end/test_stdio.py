"""What only a real stdio process shows: its pipes, its signals, and edits from outside."""

import json
import os
import signal

import pytest

from tests.support.api import Answer
from tests.support.clients import INITIALIZE, INITIALIZED, message
from tests.support.serving import Home

pytestmark = pytest.mark.slow


def tell(process, sent):
    print(json.dumps(sent), file=process.stdin, flush=True)


def ask(process, sent):
    tell(process, sent)
    return json.loads(process.stdout.readline())


@pytest.fixture
def home(tmp_path, api):
    home = Home(tmp_path)
    home.write_tool("note", f"curl {api.url} --data-raw '{{text}}'")
    return home


@pytest.fixture
def server(home):
    with home.start("serve", "--stdio") as process:
        assert ask(process, INITIALIZE)["result"]["capabilities"]["tools"] == {"listChanged": True}
        tell(process, INITIALIZED)
        yield process


def test_it_outlives_bad_input_and_ends_with_its_stdin(server, api):
    def note(text):
        return ask(server, message("tools/call", name="note", arguments={"text": text}))

    server.stdin.write("\nnot JSON\n")
    assert "error" in note("\ud800")
    assert note("a" * 5 * 2**20)["result"]["isError"]
    api.script(Answer(body=r'["\ud800 é"]'))
    assert "\ufffd é" in note("é" * 2**20)["result"]["content"][0]["text"]
    assert [len(request.body) for request in api.requests] == [2 * 2**20]
    output, errors = server.communicate(timeout=60)
    assert (server.returncode, output) == (0, "") and "Traceback" not in errors


def test_a_saved_edit_is_announced_and_served(server, home, api):
    ask(server, message("ping"))
    home.write_tool("added", f"curl {api.url}")
    assert json.loads(server.stdout.readline())["method"] == "notifications/tools/list_changed"
    assert [tool["name"] for tool in ask(server, message("tools/list"))["result"]["tools"]] == ["added", "note"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_while_stdin_is_open(server, number):
    server.send_signal(number)
    server.wait(60)
    errors = server.stderr.read()
    assert "Traceback" not in errors and "Fatal" not in errors
