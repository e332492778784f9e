from dataclasses import replace

import pytest
from sqlalchemy import func, select, update

from studio.calls.services import OAuthClient
from studio.exchange.publishing.errors import Unfit
from studio.exchange.publishing.messages import TiedSecret
from studio.host import tables
from tests.support.api import Answer
from tests.support.hosting import call, on_both, upload
from tests.support.local import files_holding

ALICES, BOBS = "alice-key-70413", "bob-key-28856"


def keyed(api, path="", name="Tool", **members):
    return upload(name, f'curl {api.url}/{path} -H "Authorization: Bearer $KEY"', **members)


def sent(api):
    return [(seen.path, seen.header("Authorization").removeprefix("Bearer ")) for seen in api.requests]


def test_a_secret_is_used_but_never_shown_or_stored_in_the_clear(shared, alice, api):
    [tool] = alice.publish([keyed(api, secrets={"KEY": ALICES})])
    api.script(Answer(json={"you sent": ALICES}))
    failed, text = call(alice, tool)
    assert (failed, sent(api), tool.stored) == (False, [("/", ALICES)], {"KEY": [api.url]})
    assert ALICES not in text + alice.tool(tool.id).model_dump_json()
    assert files_holding(shared.data, api.url)
    assert not files_holding(shared.data, ALICES)


def test_a_tool_gets_neither_the_hosts_environment_nor_another_tools_secret(alice, api, monkeypatch):
    monkeypatch.setenv("CURLSMITH_SECRET_KEY", "of-the-host-1")
    monkeypatch.setenv("KEY", "of-the-host-2")
    _, bare, nosy = alice.publish(
        [keyed(api, name="Keyed", secrets={"KEY": ALICES}), keyed(api), upload("Nosy", f"curl {api.url} | jq env")]
    )
    failed, text = call(alice, bare)
    assert (failed, api.requests) == (True, [])
    assert "KEY is not set" in text and f"`curlsmith remote secret {bare.id} KEY`" in text
    assert "of-the-host" not in call(alice, nosy)[1]


@on_both
def test_a_secret_outlasts_a_new_version_but_stays_with_its_origin(alice, api, other_api):
    [tool] = alice.publish([keyed(api, secrets={"KEY": ALICES})])
    alice.publish([keyed(api, "two")])
    call(alice, tool)
    [moved] = alice.publish([keyed(other_api)])
    failed, text = call(alice, tool)
    assert (sent(api), other_api.requests, failed) == ([("/two", ALICES)], [], True)
    assert other_api.url in text
    assert moved.missing == ["KEY"]


@on_both
def test_a_tool_that_goes_public_loses_its_owners_secrets(alice, bob, api):
    alice.publish([keyed(api, secrets={"KEY": ALICES})])
    [tool] = alice.publish([keyed(api, public=True)])
    assert (call(alice, tool)[0], call(bob, tool)[0], api.requests) == (True, True, [])
    alice.accept(tool.id, 1, {"KEY": TiedSecret(value=ALICES)})
    assert (call(alice, tool)[0], call(bob, tool)[0], sent(api)) == (False, True, [("/", ALICES)])


@on_both
def test_a_caller_stays_on_a_version_until_they_accept_another(alice, bob, api, other_api):
    [tool] = alice.publish([keyed(api, "one", public=True)])
    bob.accept(tool.id, 1, {"KEY": TiedSecret(value=BOBS)})
    for path in ("two", "three"):
        alice.publish([keyed(api, path, public=True)])
    call(bob, tool)
    assert [each.state for each in bob.accepted()] == ["version 3 is out"]
    with pytest.raises(Unfit, match="at version 3, not 2"):
        bob.accept(tool.id, 2)
    bob.accept(tool.id, 3)
    call(bob, tool)
    assert sent(api) == [("/one", BOBS), ("/three", BOBS)]

    alice.publish([keyed(other_api, public=True)])
    assert bob.accept(tool.id, 4).missing == ["KEY"]
    assert (call(bob, tool)[0], other_api.requests) == (True, [])
    bob.forget(tool.id)
    assert "is not set" in call(bob, tool)[1]


def test_a_caller_learns_nothing_of_the_versions_made_in_private(alice, bob, api):
    [tool] = alice.publish([keyed(api, public=True)])
    bob.accept(tool.id, 1, {"KEY": TiedSecret(value=BOBS)})
    alice.publish([keyed(api, "private")])
    assert [(each.version, each.latest, each.url) for each in bob.accepted()] == [(1, None, f"{api.url}/")]
    bob.forget(tool.id)
    assert bob.accepted() == []


def test_accounts_do_not_share_cached_replies(alice, bob, api):
    [tool] = alice.publish([upload("Tool", f"curl {api.url}", public=True, cache_seconds=600)])
    for client in (alice, alice, bob):
        call(client, tool)
    assert len(api.requests) == 2


def test_a_secret_that_is_the_url_is_tied_to_its_own_origin(alice, bob, api, other_api):
    [tool] = alice.publish([upload("Hook", 'curl "$WEBHOOK" -d hello', public=True)])
    stored = bob.accept(tool.id, 1, {"WEBHOOK": TiedSecret(value=f"{api.url}/hooks/a1b2c3d4e5f6g7")}).stored
    assert (call(bob, tool)[0], api.last.path, stored) == (False, "/hooks/a1b2c3d4e5f6g7", {"WEBHOOK": [api.url]})
    alice.publish([upload("Hook", f'curl {other_api.url} -d "$WEBHOOK"', public=True)])
    bob.accept(tool.id, 2)
    assert (call(bob, tool)[0], other_api.requests) == (True, [])


def test_skipping_the_certificate_check_needs_a_yes_of_its_own(alice, bob, api):
    [tool] = alice.publish([keyed(api, public=True)])
    bob.accept(tool.id, 1, {"KEY": TiedSecret(value=BOBS, insecure=True)})
    alice.publish([keyed(api, " -k", public=True)])
    bob.accept(tool.id, 2)
    assert "through -k" in call(bob, tool)[1]
    with pytest.raises(Unfit, match="has -k"):
        bob.accept(tool.id, 2, {"KEY": TiedSecret(value=BOBS)})
    bob.accept(tool.id, 2, {"KEY": TiedSecret(value=BOBS, insecure=True)})
    call(bob, tool)
    assert sent(api) == [("/", BOBS)]


@pytest.mark.parametrize(
    ("host", "name", "secret", "said"),
    [
        ("{shop}.example.com", "KEY", TiedSecret(value=BOBS), "Name the origins"),
        ("api.example.com", "KEY", TiedSecret(value=BOBS, origins=["https://b.example.com"]), "not among"),
        ("api.example.com", "KEY", TiedSecret(value=BOBS, origins=["https://*.example.com"]), "no address"),
        ("api.example.com", BOBS, TiedSecret(value="KEY"), "Its secrets: KEY"),
        ("api.example.com", "KEY", TiedSecret(value=BOBS * 2000), "16 KiB"),
    ],
)
def test_a_secret_that_cannot_be_tied_is_refused(alice, host, name, secret, said):
    with pytest.raises(Unfit, match=said) as refusal:
        alice.publish([upload("Tool", f"curl https://{host}/ -u me:$KEY", secrets={name: secret})])
    assert BOBS not in str(refusal.value)


def test_a_sealed_secret_opens_only_in_its_own_row(shared, alice, bob, api):
    [tool] = alice.publish([keyed(api, public=True)])
    [own] = alice.publish([keyed(api, name="Own", secrets={"KEY": ALICES})])
    bob.accept(tool.id, 1, {"KEY": TiedSecret(value=BOBS)})
    rows = tables.secrets
    with shared.transaction() as connection:
        sealed = connection.scalar(select(rows.c.sealed).where(rows.c.tool_id == own.id))
        connection.execute(update(rows).where(rows.c.tool_id == tool.id).values(sealed=sealed))
    assert (call(bob, tool)[0], api.requests) == (True, [])


@on_both
def test_tools_share_an_oauth_clients_newest_refresh_token(shared, alice, api, other_api):
    client = OAuthClient(f"{other_api.url}/token", "id", "client-secret-33", "refresh-token-0")
    other_api.script(
        *(Answer(json={"access_token": f"access-token-{n}", "refresh_token": f"refresh-token-{n}"}) for n in (1, 2, 3))
    )
    one, two, apart = alice.publish(
        [
            keyed(api, name="One", secrets={"KEY": client}),
            keyed(api, name="Two", secrets={"KEY": client}),
            keyed(api, name="Apart", secrets={"KEY": replace(client, refresh_token="another-token")}),
        ]
    )
    call(alice, one)
    api.script(Answer(401))
    for tool in (two, apart, one):
        call(alice, tool)
    used = [seen.body.decode().rpartition("=")[2] for seen in other_api.requests]
    assert used == ["refresh-token-0", "refresh-token-1", "another-token"]
    assert [token[-1] for _, token in sent(api)] == ["1", "1", "2", "3", "2"]
    assert not [
        text for text in ("client-secret-33", "refresh-token", "access-token") if files_holding(shared.data, text)
    ]

    for tool in (one, two, apart):
        alice.unpublish(tool.id)
    with shared.transaction() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.tokens)) == 0
