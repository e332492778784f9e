"""What only a real stdio process shows: its pipes, its signals, and edits from outside."""

import json
import os
import signal

import pytest

from tests.support.api import Answer
from tests.support.clients import INITIALIZE, INITIALIZED, message, sessionless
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


def piped(home, *messages):
    """The replies, by id, when those messages are all of stdin."""
    with home.start("serve", "--stdio") as process:
        output, errors = process.communicate("\n".join(map(json.dumps, messages)), timeout=60)
    assert process.returncode == 0 and "Traceback" not in errors
    return {reply["id"]: reply for reply in map(json.loads, output.splitlines()) if "method" not in reply}


def test_requests_that_stdin_ends_with_are_answered(home, api):
    home.write_tool("careful", f"curl {api.url}", ask_first=True)
    api.default = Answer(body="noted")
    can_ask = INITIALIZE | {"params": INITIALIZE["params"] | {"capabilities": {"elicitation": {"form": {}}}}}
    note = message("tools/call", name="note", arguments={"text": "a"})
    replies = piped(
        home,
        *(can_ask, INITIALIZED, message("tools/list") | {"id": "list"}),
        *(note | {"id": f"note {number}"} for number in range(20)),
        message("tools/call", name="careful") | {"id": "careful"},
        note | {"id": "dropped"},
        {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "dropped"}},
    )
    assert len(replies["list"]["result"]["tools"]) == 2
    assert {replies[f"note {number}"]["result"]["content"][0]["text"] for number in range(20)} == {"noted"}
    assert "nothing was sent" in replies["careful"]["result"]["content"][0]["text"]
    assert "dropped" not in replies


def test_a_subscription_does_not_outlast_stdin(home, api):
    api.default = Answer(body="noted")
    listen = sessionless("subscriptions/listen", notifications={"toolsListChanged": True})["json"]
    note = sessionless("tools/call", name="note", arguments={"text": "a"})["json"]
    assert piped(home, listen, note | {"id": "note"})["note"]["result"]["content"][0]["text"] == "noted"
