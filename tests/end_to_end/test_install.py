"""uv and pipx each give a whole product, away from the checkout."""

import sys

import pytest
from uv import find_uv_bin

from tests.support.api import Answer
from tests.support.clients import connect, names
from tests.support.installs import INSTALLER_ENVIRONMENT, ROOT, python_with, run
from tests.support.serving import Home

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def uv_tool(source, folder):
    places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    run(find_uv_bin(), "tool", "install", "--python", sys.executable, source, env=INSTALLER_ENVIRONMENT | places)


def pipx(source, folder):
    places = {f"PIPX_{name}": str(folder / name.lower()) for name in ("HOME", "MAN_DIR", "COMPLETION_DIR")}
    environment = INSTALLER_ENVIRONMENT | places | {"PIPX_BIN_DIR": str(folder / "bin")}
    run(python_with("pipx[uv]"), "-m", "pipx", "install", source, env=environment)


@pytest.mark.parametrize(
    ("install", "source"), [(uv_tool, ROOT), (pipx, f"git+{ROOT.as_uri()}")], ids=["uv from a clone", "pipx from git"]
)
async def test_an_install_has_qt_and_its_resources_and_serves_a_tool_with_a_filter(install, source, tmp_path, api):
    install(source, tmp_path)
    home = Home(tmp_path, tmp_path / "bin" / "curlsmith")

    first_run = {name: value for name, value in home.environment.items() if name != "CURLSMITH_WORKSPACE"}
    assert "package_version" in run(home.program, "list", env=first_run, cwd=tmp_path)
    assert "starts on offscreen" in run(home.program, "probe-qt", env=first_run | {"QT_QPA_PLATFORM": "offscreen"})

    home.write_tool("total", f"curl {api.url} | jq add")
    api.script(Answer(json=[1, 2, 3]))
    async with connect(home.stdio()) as client:
        assert await names(client) == ["total"]
        assert (await client.call_tool("total")).content[0].text == "6"
