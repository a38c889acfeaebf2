import json

from newsift import NoveltyFilter
from newsift.stream.kafka import topics
from newsift.stream.kafka.crawl import CrawlWorker
from newsift.stream.kafka.novelty import NoveltyWorker
from newsift.stream.kafka.relevance import RelevanceWorker
from tests.kafka.deployment import wait_until
from tests.kafka.samples import FERRY, FERRY_COPY, ORCHARD
from tests.kafka.site import QUICK_CRAWL, Site


def test_each_channel_has_its_own_topic_and_memory_and_can_be_added_while_running(deploy, caplog):
    caplog.set_level("INFO", "newsift")
    kafka = deploy('[channels.boats]\nkeywords = ["ferry"]').init()
    with (
        NoveltyFilter(config=kafka.settings) as judge,
        kafka.in_thread(RelevanceWorker(kafka.settings)),
        kafka.in_thread(NoveltyWorker(judge)),
    ):
        kafka.send(FERRY, ORCHARD)
        kafka.drain()
        kafka.config.write_text(kafka.config.read_text() + "[channels.everything]\n")
        wait_until(lambda: caplog.text.count("settings reloaded") == 2)
        kafka.send(FERRY_COPY)
        kafka.drain()
    found = [(each["channel"], each["article"]["id"], each["kind"]) for each in kafka.values(topics.VERDICTS)]
    assert sorted(found) == [
        ("boats", "ferry", "new"),
        ("boats", "ferry-copy", "duplicate"),
        ("boats", "orchard", "off_topic"),
        ("default", "ferry", "new"),
        ("default", "ferry-copy", "duplicate"),
        ("default", "orchard", "new"),
        ("everything", "ferry-copy", "new"),
    ]


def test_a_folder_header_places_its_own_record_and_no_other(deploy):
    kafka = deploy('[channels.sea]\nfolders = ["Sea"]').init()
    in_folder = {"value": json.dumps(FERRY).encode(), "headers": [("folder", b"Sea")], "partition": 0}
    kafka.producer.send(kafka.prefix + topics.ARTICLES, **in_folder).get(10)
    kafka.send(ORCHARD)
    with kafka.in_thread(RelevanceWorker(kafka.settings)):
        scored = [each["arrival"] for each in kafka.values(topics.SCORED, at_least=3)]
    assert [each["article"]["id"] for each in scored if each["channel"] == "sea"] == ["ferry"]


def test_a_folder_that_only_the_crawler_knows_reaches_its_channel(deploy):
    kafka = deploy(f'{QUICK_CRAWL}[channels.sea]\nfolders = ["Sea"]').init()
    with Site() as site:
        site.publish("town", FERRY)
        as_from_opml = kafka.settings.replace(
            feeds=[{"url": site.url("town"), "folder": ["Land", "Sea/Ports", "Air"]}]
        )
        with kafka.in_thread(CrawlWorker(as_from_opml)), kafka.in_thread(RelevanceWorker(kafka.settings)):
            scored = kafka.values(topics.SCORED, at_least=2)
    assert sorted(each["arrival"]["channel"] for each in scored) == ["default", "sea"]
