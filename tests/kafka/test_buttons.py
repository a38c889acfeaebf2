"""The pages' buttons, from `kafka serve` to the workers."""

import json

from newsift import NoveltyFilter
from newsift.store.requests import PollNow, Requests
from newsift.stream.kafka import topics
from newsift.stream.kafka.crawl import Crawl
from newsift.stream.kafka.forwarding import Forwarder
from newsift.stream.kafka.novelty import Novelty
from tests.kafka.deployment import wait_until
from tests.kafka.samples import FERRY
from tests.kafka.site import Site
from tests.support import free_port
from tests.web.site import eventually, get, press


def test_a_wanted_article_is_delivered_and_remembered_and_a_feed_is_polled(deploy, tmp_path):
    with Site() as site:
        kafka = deploy(f"feeds = {json.dumps([site.url('town')])}").init()
        url = f"http://127.0.0.1:{(port := free_port())}"
        kafka.start("serve", "--state", tmp_path / "pages", "--listen", port)
        kafka.send_scored(FERRY, FERRY | {"id": "copy"})
        with (
            NoveltyFilter(config=kafka.settings) as judge,
            kafka.in_thread(Novelty(judge)),
            kafka.in_thread(Crawl(kafka.settings)),
        ):
            eventually(lambda: "I wanted this" in get(f"{url}/channels/default/held-back").text)
            press(url, "/channels/default/held-back", "I wanted this")
            first, wanted = kafka.values(topics.NOVEL, at_least=2)
            eventually(lambda: wanted["id"] in get(f"{url}/channels/default.atom").text)
            wait_until(lambda: site.requests["/town.json"] == 1)
            press(url, "/feeds", "Poll now")
            wait_until(lambda: site.requests["/town.json"] == 2)
    assert (wanted["article"]["id"], wanted["story"]) == ("copy", first["story"])
    assert ["delivered", "default", wanted["id"]] in [
        json.loads(record.key) for record in kafka.records(topics.CHANGELOG) if record.key != b"layout"
    ]


def test_a_request_waits_while_it_cannot_be_passed_on(deploy, tmp_path):
    kafka, requests = deploy('feeds = ["https://a.example/rss"]'), Requests(tmp_path)
    requests.add("feed", PollNow("https://a.example/rss"))
    Forwarder(kafka.settings.kafka, requests).forward(kafka.settings)
    assert requests.is_waiting("feed")
    Forwarder(kafka.init().settings.kafka, requests).forward(kafka.settings)
    assert not requests.is_waiting("feed")
    assert [record.key for record in kafka.records(topics.FEED_STATUS)] == [b"poll/https://a.example/rss"]
