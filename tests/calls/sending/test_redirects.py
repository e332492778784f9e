"""The expected requests are those that curl 8.23 sent, except where a credential would leave its origin."""

from urllib.parse import quote

import pytest

from studio.calls.errors import RedirectError
from tests.support.api import Answer
from tests.support.calling import KEY

FORM = "application/x-www-form-urlencoded"


def to(where, status=302):
    return Answer(status, headers={"Location": where})


@pytest.mark.parametrize(
    ("status", "options", "method", "kind", "body"),
    [
        *((status, "-d a=1", "GET", None, b"") for status in (301, 302, 303)),
        *((status, "-d a=1", "POST", FORM, b"a=1") for status in (300, 307, 308)),
        (301, "-d a=1 --post301", "POST", FORM, b"a=1"),
        (302, "-d a=1 --post301", "GET", None, b""),
        (303, "-X PUT -d a=1 --post303", "PUT", FORM, b"a=1"),
        (301, "-X PUT -d a=1", "PUT", None, b""),
        (303, "-X POST --json {}", "POST", "application/json", b""),
        (303, "-X DELETE", "DELETE", None, b""),
        (303, "-I", "HEAD", None, b""),
        (301, "-F a=1", "GET", None, b""),
        (301, "-d a -H 'Content-Type: a/b'", "GET", "a/b", b""),
    ],
)
async def test_method_and_body(call, api, status, options, method, kind, body):
    api.script(to("/new", status))
    assert not (await call(f"curl -L {options} {api.url}/old")).result.is_error
    assert (api.last.target, api.last.method, api.last.header("content-type"), api.last.body) == (
        "/new",
        method,
        kind,
        body,
    )


@pytest.mark.parametrize(
    ("where", "target"),
    [
        ("c d?x=a b", "/a/c%20d?x=a+b"),
        ("../../é?é#f", "/%C3%A9?%C3%A9"),
        ("?z", "/a/b?z"),
        ("#f", "/a/b?q=1"),
        ("/%7E/./x/../%zz/", "/%7E/%zz/"),
        ("/x?", "/x"),
        ("c//d/%2e%2e/e", "/a/c//e"),
        ('/a"<>{}|\\^', '/a"<>{}|\\^'),
    ],
)
async def test_targets(call, api, where, target):
    api.script(to(where))
    await call(f"curl -L '{api.url}/a/b?q=1'")
    assert [seen.target for seen in api.requests] == ["/a/b?q=1", target]


@pytest.mark.parametrize("where", ["//", "file:///notes.txt", "http://127.0.0.1:port/", "http://[/"])
async def test_only_a_web_address_is_followed(call, api, where):
    api.script(to(where))
    assert isinstance((await call(f"curl -L {api.url}")).error, RedirectError)


async def test_without_the_option_the_error_says_to_add_it(call, api):
    api.script(to("/new", 301))
    result = (await call(f"curl {api.url}")).result
    assert result.is_error and "301" in result.text and "-L" in result.text
    assert len(api.requests) == 1


@pytest.mark.parametrize("most", [0, 3])
async def test_a_loop_ends_at_max_redirs(call, api, most):
    api.default = to("/again")
    assert "--max-redirs" in (await call(f"curl -L --max-redirs {most} {api.url}")).result.text
    assert len(api.requests) == most + 1


async def test_credentials_stay_on_their_origin(call, api, other_api):
    api.script(to("/same"), to(other_api.url.removeprefix("http:") + "/other"))
    other_api.script(Answer(401, headers={"WWW-Authenticate": "Basic"}))
    await call(
        f"""curl -L "{api.url}/?key=$KEY" -H "X-Odd: $KEY" -H 'X-Api-Key: typed' -b sid=1 -u me:pw --anyauth \\
        -H 'Host: shop.example' -H 'X-Zone: n' -e ';auto'"""
    )
    names = ["x-odd", "x-api-key", "cookie", "host", "x-zone"]
    assert [api.last.header(name) for name in names] == [KEY, "typed", "sid=1", "shop.example", "n"]
    assert api.last.header("referer").startswith(f"{api.url}/?key=")
    [seen] = other_api.requests
    assert [seen.header(name) for name in names] == [None, None, None, f"127.0.0.1:{other_api.port}", "n"]
    assert seen.header("referer") == f"{api.url}/"


async def test_a_secret_in_the_body_is_not_resent_elsewhere(call, api, other_api):
    api.script(to(other_api.url, 307), to(other_api.url, 303))
    command = f'curl -L {api.url} -d "note=$KEY"'
    assert "secret in the body" in (await call(command)).result.text
    assert not other_api.requests
    assert not (await call(command)).result.is_error
    assert other_api.last.body == b""


async def test_a_secret_that_the_api_copies_into_the_new_url_is_not_sent_there(call, api, other_api):
    api.script(lambda seen: to(other_api.url + seen.target))
    text = (await call(f'curl -L "{api.url}/?key=$KEY"')).result.text
    assert "secret in the URL" in text and quote(KEY, safe="") not in text
    assert not other_api.requests


async def test_a_key_stays_behind_in_whatever_header_or_body_holds_it(call, api, other_api):
    api.default = to(other_api.url, 307)
    command = f"curl -L {api.url} -H 'X-Api-Key: {KEY}' -H 'X-Who: {KEY}' -H 'X-Note: {{note}}' -H 'X-Plain: 1'"
    await call(command, {"note": f"mine is {KEY}"})
    assert [name for name, _ in other_api.last.headers if name.lower().startswith("x-")] == ["X-Plain"]
    outcome = await call(f'curl -L {api.url} -H "X-Api-Key: $KEY" -d "a={{a}}"', {"a": KEY})
    assert (type(outcome.error), len(other_api.requests)) == (RedirectError, 1)
