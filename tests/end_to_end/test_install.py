"""A wheel and a git URL each give a whole product, away from the checkout."""

import sys

import pytest

from tests.support.api import Answer
from tests.support.clients import connect, names
from tests.support.installs import ROOT, program_in, run, uv
from tests.support.serving import Home

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def wheel(folder):
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
async def test_an_install_has_its_resources_and_serves_a_tool_with_a_filter(source, tmp_path, api):
    environment = tmp_path / "environment"
    uv("venv", "--python", sys.executable, environment)
    uv("pip", "install", "--python", environment, source(tmp_path))
    home = Home(tmp_path, program_in(environment, "curlsmith"))

    first_run = {name: value for name, value in home.environment.items() if name != "CURLSMITH_WORKSPACE"}
    assert "package_version" in run(home.program, "list", env=first_run, cwd=tmp_path)

    home.write_tool("total", f"curl {api.url} | jq add")
    api.script(Answer(json=[1, 2, 3]))
    async with connect(home.stdio()) as client:
        assert await names(client) == ["total"]
        assert (await client.call_tool("total")).content[0].text == "6"
