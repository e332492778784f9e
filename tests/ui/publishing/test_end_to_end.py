"""From the window, through a host, to a real client. It is here because it needs the window's fixtures."""

import pytest

from tests.support.api import Answer
from tests.support.clients import connect
from tests.support.publishing import click_when_ready, copied, sign_in
from tests.support.ui import press, write_tool

KEY = "typed-key-0123456789"


@pytest.mark.parametrize("kind", ["host", pytest.param("replicas", marks=pytest.mark.slow)])
def test_a_tool_published_from_the_window_answers(kind, request, open_window, folder, dialog, qtbot, as_client, api):
    host = request.getfixturevalue(kind)
    api.default = Answer(json={"tide": {"height": 4}, "noise": "x"})
    fields = [{"name": "height", "path": "tide.height"}]
    write_tool(folder, "Tides", f"curl '{api.url}/t?port={{port}}' -H 'X-Api-Key: {KEY}'", output_fields=fields)
    press(open_window(folder), "Ctrl+Shift+U")
    sign_in(publish := dialog("Publish"), host.url, key := host.account("heron"))
    click_when_ready(qtbot, publish, "Send the secrets that they need; the host keeps them encrypted")
    click_when_ready(qtbot, publish, "Publish 1 tool")
    url, sse = copied(qtbot, publish, "Copy: URL"), copied(qtbot, publish, "Copy: URL for SSE clients")
    assert key not in url

    async def height(url):
        async with connect(url) as client:
            return (await client.call_tool("tides", {"port": "St Ives"})).structured_content

    assert as_client(height(url)) == {"height": 4}
    if kind == "replicas":
        host.kill(0)
        assert as_client(height(url)) == {"height": 4}
    assert as_client(height(sse)) == {"height": 4}
    assert (api.last.query, api.last.header("X-Api-Key")) == ([("port", "St Ives")], KEY)
