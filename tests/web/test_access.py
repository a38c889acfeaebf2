import asyncio
import base64

import pytest
from aiohttp.test_utils import TestClient, TestServer
from pydantic import ValidationError

from newsift.config import Settings
from newsift.errors import ConfigError
from newsift.feeds.http.addresses import is_loopback
from newsift.web.server import Bulletin, Server, parse_address, serve
from tests.web.site import get, unchanging

TOKEN = "tide-table-lantern"
PRIVATE = [
    "/",
    "/channels/default.atom",
    "/channels/default/held-back.json",
    "/feeds",
    "/search",
    "/metrics",
    "/x",
]


def basic(credentials):
    return {"Authorization": "Basic " + base64.b64encode(credentials.encode()).decode()}


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:80", "127.0.0.1:1", "[::1]:8377"])
def test_this_machines_names_are_answered(site, host):
    assert site.get("/", {"Host": host}).status == 200


@pytest.mark.parametrize("host", ["news.example", "localhost.example", "127.0.0.1.example", "[", ""])
def test_other_names_are_refused_without_a_token(site, host):
    assert {site.get(path, {"Host": host}).status for path in PRIVATE} <= {400, 403}


def test_the_token_guards_everything_but_health(site):
    site.configure(web={"token": TOKEN})
    wrong = [
        {},
        basic(f"{TOKEN}:"),
        basic("me:wrong"),
        {"Authorization": "Basic é"},
        {"Authorization": "Bearer "},
    ]
    for path in PRIVATE:
        assert {site.get(path, headers).status for headers in wrong} == {401}
        assert site.get(f"{path}?token={TOKEN[:-1]}").status == 401
    for headers in (basic(f"me:{TOKEN}"), {"Authorization": f"Bearer {TOKEN}", "Host": "news.example"}):
        assert site.get("/channels/default.atom", headers).status == 200
    assert site.get(f"/metrics?token={TOKEN}").status == site.get("/healthz").status == 200


def test_nothing_can_be_written_and_every_answer_carries_the_policy(site):
    replies = [site.get(path) for path in PRIVATE] + [
        site.get("/", method="POST"),
        site.get("/", {"Host": "x"}),
    ]
    assert replies[-2].status == 405
    for reply in replies:
        assert reply.headers["Content-Security-Policy"].startswith("default-src 'none';")
        assert reply.headers["Referrer-Policy"] == "no-referrer"


@pytest.mark.parametrize("listen", ["0.0.0.0:0", "[::]:0"])
def test_listening_beyond_loopback_needs_a_token(store, listen):
    for server in (serve(store, store.folder, listen), serve(store, None, listen)):
        with pytest.raises(ConfigError, match="NEWSIFT_WEB__TOKEN"), server:
            pass


def test_removing_the_token_closes_an_open_address():
    async def status():
        server = Server(Bulletin(Settings(), "", "", b""), local=False)
        async with TestClient(TestServer(server.app)) as client:
            return (await client.get("/metrics")).status

    assert asyncio.run(status()) == 403


def test_a_malformed_request_does_not_put_the_token_in_the_log(capfd):
    with serve(unchanging(web={"token": TOKEN}), None, "0") as url:
        assert get(f"{url}/metrics?token={TOKEN}&{'x' * 9000}").status == 400
        assert get(f"{url}/healthz").status == 200
    assert TOKEN not in capfd.readouterr().err


@pytest.mark.parametrize(
    "web",
    [
        {"token": "short-secret"},
        {"public_url": "https://news.example"},
        {"webhooks": {"a": "ftp://short-secret"}},
    ],
)
def test_unsafe_settings_are_refused_without_being_quoted(web):
    with pytest.raises(ValidationError) as refusal:
        Settings(web=web)
    assert "short-secret" not in str(refusal.value)


def test_addresses():
    assert parse_address("8000") == parse_address(":8000") == ("127.0.0.1", 8000)
    assert parse_address("[::1]:80") == ("::1", 80)
    assert [is_loopback(host) for host in ("127.8.0.1", "::1", "0.0.0.0", "", "news.example")] == [
        1,
        1,
        0,
        0,
        0,
    ]
    for wrong in ("localhost", "localhost:http", "localhost:70000", "http://localhost:80"):
        with pytest.raises(ConfigError, match="HOST:PORT"):
            parse_address(wrong)
