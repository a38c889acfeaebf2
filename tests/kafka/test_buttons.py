"""The pages' buttons, from `kafka serve` to the workers."""

import json
from contextlib import closing
from types import SimpleNamespace

from newsift import NoveltyFilter
from newsift.store.database import Database
from newsift.store.requests import PollNow, Requests
from newsift.stream.kafka import topics
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.crawl import CrawlWorker
from newsift.stream.kafka.mirror import Mirror
from newsift.stream.kafka.novelty import NoveltyWorker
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
            kafka.in_thread(NoveltyWorker(judge)),
            kafka.in_thread(CrawlWorker(kafka.settings)),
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


def test_a_request_waits_for_the_topics_and_for_a_crawler_and_is_obeyed_once(deploy, tmp_path):
    with Site() as site, closing(Database(tmp_path / "pages", judging=True)) as database:
        kafka, requests = deploy(f"feeds = {json.dumps([site.url('town')])}"), Requests(database)

        def forward():
            mirror = Mirror(SimpleNamespace(current=kafka.settings), database)
            mirror.forward_requests(Cluster(kafka.settings.kafka, kafka.admin, []))
            return not requests.is_waiting("feed")

        def crawl_until(records):
            with kafka.in_thread(CrawlWorker(kafka.settings)):
                wait_until(lambda: len(kafka.records(topics.FEED_STATUS)) >= records)

        requests.add("feed", PollNow(site.url("town")))
        assert not forward()
        kafka.init()
        crawl_until(1)
        assert forward()
        crawl_until(4)
    assert site.requests["/town.json"] == 2
    asked = [each.value for each in kafka.records(topics.FEED_STATUS) if each.key.startswith(b"poll/")]
    assert asked == [b'{"v":1}', None]
