"""All the commands together, as their users run them."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.request import urlopen

import jsonschema
import pytest

from docs.schemas.generate import schema_files
from newsift.stream.kafka import topics
from newsift.stream.kafka.crawl import CrawlWorker
from tests.kafka.deployment import Deployment, wait_until
from tests.kafka.samples import FERRY, FERRY_COPY, LIBRARY, ORCHARD
from tests.kafka.site import QUICK_CRAWL, Site
from tests.support import free_port, json_lines

DOCS = Path(__file__).parents[2] / "docs"
DELIVERED = sorted(each["title"] for each in (FERRY, ORCHARD, LIBRARY))


def page(port, path):
    with suppress(OSError), urlopen(f"http://127.0.0.1:{port}{path}", timeout=10) as response:
        return response.read().decode()
    return ""


def titles(verdicts):
    return sorted(each["article"]["title"] for each in verdicts)


@pytest.fixture(scope="module")
def kafka(broker, program, tmp_path_factory):
    """Two articles have come from a feed and two from kcat, one of them a copy."""
    program("kcat")
    with Site() as site:
        settings = f'feeds = ["{site.url("town")}"]\n{QUICK_CRAWL}'
        with Deployment(broker.address, tmp_path_factory.mktemp("pipeline"), settings) as kafka:
            kafka.init()
            kafka.metrics_port = free_port()
            kafka.start("crawl")
            kafka.start("relevance")
            kafka.start("novelty", "--device", "cpu", "--listen", f"127.0.0.1:{kafka.metrics_port}")
            for article in (FERRY, ORCHARD):
                site.publish("town", article)
            kafka.values(topics.VERDICTS, at_least=2)
            for codec, article in (("zstd", LIBRARY | {"desk": "arts"}), ("snappy", FERRY_COPY)):
                kafka.kcat(
                    topics.ARTICLES, "-P", "-z", codec, "-H", b"not UTF-8 \xff=1", text=json.dumps(article)
                )
            kafka.kcat(topics.ARTICLES, "-P", "-z", "lz4", text="not an article " * 20)
            kafka.drain()
            yield kafka


def test_kcat_reads_what_came_from_a_feed_and_from_kcat(kafka):
    records = kafka.kcat(topics.NOVEL, "-C", "-e", "-J", "-X", "isolation.level=read_committed")
    verdicts = [json.loads(each["payload"]) for each in records]
    assert titles(verdicts) == DELIVERED
    assert verdicts[-1]["article"]["extra"] == {"desk": "arts"}
    for record in records:
        assert (record["key"], record["headers"][:4]) == ("default", ["channel", "default", "kind", "new"])


def test_the_manuals_subscriber_works(kafka):
    code = re.search(r"```python\n(.*?)```", (DOCS / "kafka.md").read_text(), re.DOTALL)[1]
    assert len(code.strip().split("\n")) <= 10
    code = code.replace("127.0.0.1:9092", kafka.address).replace(
        "novel-documents", kafka.prefix + topics.NOVEL
    )
    with subprocess.Popen([sys.executable, "-uc", code], stdout=subprocess.PIPE, text=True) as subscriber:
        try:
            printed = "".join(subscriber.stdout.readline() for _ in DELIVERED)
        finally:
            subscriber.kill()
    assert all(title in printed for title in DELIVERED)


def test_tail(kafka):
    assert titles(json_lines(kafka.run("tail", "--once").stdout)) == DELIVERED
    everything = json_lines(
        kafka.run("tail", "--once", "--all", "--from-start", "--channel", "default").stdout
    )
    assert sorted(each["kind"] for each in everything) == ["duplicate", "new", "new", "new"]
    other = kafka.run("tail", "--once", "--channel", "other")
    assert (other.exit_code, other.stdout) == (0, "")


def test_serve_shows_verdicts_and_feeds(kafka, tmp_path):
    port = free_port()
    server = kafka.start("serve", "--state", tmp_path, "--listen", f"127.0.0.1:{port}")
    wait_until(lambda: page(port, "/channels/default.atom").count("<entry") == 3)
    wait_until(lambda: "Wire" in page(port, "/feeds"))
    server.stop()


def test_a_worker_reports_metrics(kafka):
    wanted = 'newsift_articles_total{channel="default",kind="duplicate"} 1.0'
    wait_until(lambda: wanted in page(kafka.metrics_port, "/metrics"))
    assert page(kafka.metrics_port, "/healthz")


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        (topics.SCORED, "scored-article"),
        (topics.VERDICTS, "verdict"),
        (topics.CHANGELOG, "memory-change"),
        (topics.DEAD_LETTERS, "dead-letter"),
    ],
)
def test_records_fit_the_published_schemas(kafka, topic, name):
    schema = json.loads((DOCS / "schemas" / f"{name}.schema.json").read_text())
    values = [json.loads(each.value) for each in kafka.records(topic) if each.key != b"layout"]
    assert values
    for value in values:
        jsonschema.validate(value, schema)


def test_the_published_schemas_are_current():
    assert {path.name: path.read_text() for path in (DOCS / "schemas").glob("*.json")} == schema_files()


def test_the_article_schema_wants_a_title_or_a_text():
    schema = jsonschema.Draft202012Validator(json.loads(schema_files()["article.schema.json"]))
    assert [schema.is_valid(each) for each in ({"title": "A", "x": 1}, {"id": "a"})] == [True, False]


def test_sigterm_leaves_the_group_at_once(kafka):
    for name, worker in zip(("crawl", "relevance", "novelty"), kafka.workers, strict=False):
        assert len(kafka.members(name)) == 1
        worker.stop()
        assert not kafka.members(name)


def test_two_crawlers_share_the_feeds_and_one_goes_on_from_the_others_positions(deploy, caplog):
    caplog.set_level("INFO", "newsift")
    with ExitStack() as stack:
        sites = {}
        while len(sites) < 2:
            site = stack.enter_context(Site())
            sites[topics.partition_for(f"127.0.0.1:{site.server_port}", 2)] = site
        kafka = deploy(f"feeds = {json.dumps([site.url('town') for site in sites.values()])}\n{QUICK_CRAWL}")
        kafka.init()
        with kafka.in_thread(CrawlWorker(kafka.settings)):
            with kafka.in_thread(CrawlWorker(kafka.settings)):
                wait_until(lambda: caplog.text.count("'feeds': 1, 'of': 2") >= 2)
                urls = [site.publish("town", FERRY) for site in sites.values()]
                kafka.values(topics.ARTICLES, at_least=2)
            urls += [site.publish("town", ORCHARD) for site in sites.values()]
            kafka.values(topics.ARTICLES, at_least=4)
        assert sorted(each["url"] for each in kafka.values(topics.ARTICLES)) == sorted(urls)
