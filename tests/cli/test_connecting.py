import json
import subprocess

from studio.tools.definition import Definition
from tests.support.local import COMMAND


def test_connect_proves_the_entry_and_disconnect_removes_it(curlsmith, bench, private_home):
    bench.workspace.create(Definition(name="Tides", curl="curl $DEMO_URL/tides"))
    done = subprocess.run([*COMMAND, "connect", "cursor"], capture_output=True, encoding="utf-8")
    path = private_home / ".cursor" / "mcp.json"
    assert (done.returncode, done.stdout) == (0, f"{path}\n")
    assert "lists the tool tides" in done.stderr and "Restart Cursor" in done.stderr
    assert f"cursor\tconnected\t{path}\n" in curlsmith("connect").out
    assert "Removed “curlsmith”" in curlsmith("disconnect", "cursor").err
    assert json.loads(path.read_bytes()) == {"mcpServers": {}}
    again = curlsmith("disconnect", "cursor")
    assert again.status == 0 and "is not in the settings" in again.err


def test_a_missing_secret_fails_the_proof(curlsmith, bench):
    bench.workspace.create(Definition(name="Tides", curl='curl $DEMO_URL/tides -H "X-Api-Key: $TIDES_KEY"'))
    done = curlsmith("connect", "zed")
    assert done.status == 1 and "No value is set for the secret TIDES_KEY" in done.err


def test_print_writes_nothing(curlsmith, bench, private_home):
    done = curlsmith("connect", "vscode", "--print")
    assert json.loads(done.out)["servers"]["curlsmith"]["args"][-1] == str(bench.workspace.root)
    assert not list(private_home.rglob("mcp.json"))


def test_bad_usage_and_a_broken_file(curlsmith, private_home):
    (private_home / ".claude.json").write_text('{"a":\n}', encoding="utf-8")
    for arguments, cause in [(["claude-code"], "line 2"), (["codx"], "'codex'"), (["--print"], "needs a client")]:
        done = curlsmith("connect", *arguments)
        assert (done.status, done.out) == (2, "") and cause in done.err
