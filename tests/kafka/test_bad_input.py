import base64
import json

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from newsift import Article, NoveltyFilter, Verdict
from newsift.config import Settings
from newsift.records import FactChange, Source
from newsift.stream.kafka import topics
from newsift.stream.kafka.clients import Outgoing
from newsift.stream.kafka.fitting import fitted
from newsift.stream.kafka.novelty import NoveltyWorker
from newsift.stream.kafka.relevance import RelevanceWorker
from tests.kafka.samples import FERRY, ORCHARD

BAD = [
    (b"<rss/>", "not JSON"),
    (b"", "not JSON"),
    (b"[1, 2]", "JSON object"),
    (b'{"id": "bare"}', "no title and no text"),
    (b'{"title": {"a": 1}}', "title"),
    (b"\xff\xfe\x00", "JSON"),
    (b'{"title": "a", "x": ' + b"[" * 5000 + b"]" * 5000 + b"}", "JSON"),
    (json.dumps({"text": "word " * 300_000}).encode(), "over 1 MB"),
    (json.dumps({"title": "A huge id", "id": "x" * 3_000_000}).encode(), "too large"),
]


def run_both(kafka):
    with (
        NoveltyFilter() as judge,
        kafka.in_thread(RelevanceWorker(kafka.settings)),
        kafka.in_thread(NoveltyWorker(judge)),
    ):
        kafka.drain()


def test_bad_records_become_dead_letters_and_block_nothing(deploy):
    kafka = deploy().init()
    kafka.send(b"nonsense", topic=topics.SCORED, partition=1)
    offsets = kafka.send(*(value for value, _ in BAD))
    kafka.producer.send(kafka.prefix + topics.ARTICLES, None, b"a tombstone", partition=0).get(10)
    kafka.send(FERRY | {"date": "01/02/2024"})  # an ambiguous date does not cost the article
    run_both(kafka)
    (article,) = (each["article"] for each in kafka.values(topics.NOVEL))
    assert (article["id"], article.get("published"), article["extra"]) == (
        "ferry",
        None,
        {"date": "01/02/2024"},
    )
    letters = {
        (each["topic"].removeprefix(kafka.prefix), each["partition"], each["offset"]): each
        for each in kafka.values(topics.DEAD_LETTERS)
    }
    assert len(letters) == len(BAD) + 2
    assert letters[topics.SCORED, 1, 0]["value"] == "nonsense"
    for offset, (value, cause) in zip(offsets, BAD, strict=True):
        letter = letters[topics.ARTICLES, 0, offset]
        kept = base64.b64decode(letter["value"]) if letter["base64"] else letter["value"].encode()
        assert cause in letter["cause"]
        assert value.startswith(kept)
        assert (letter["size"], letter["truncated"]) == (len(value), kept != value)


def test_a_verdict_too_large_for_the_broker_is_cut_and_marked(deploy):
    kafka = deploy().init()
    kafka.configure(topics.NOVEL, {"max.message.bytes": "20000"})
    long = {"id": "long", "title": "Minutes", "text": " ".join(f"Item {n} was agreed." for n in range(2000))}
    kafka.send(long, ORCHARD)
    run_both(kafka)
    cut, small = kafka.values(topics.NOVEL)
    whole = kafka.values(topics.VERDICTS)[0]
    assert (cut["id"], cut["truncated"], "cut" in cut["reason"]) == (whole["id"], True, True)
    assert 10_000 < len(cut["article"]["text"]) < 20_000
    assert long["text"].startswith(cut["article"]["text"])
    assert whole["article"]["text"] == long["text"]
    assert not whole.get("truncated") and not small.get("truncated")


parts = st.builds(lambda letter, count: letter * count, st.sampled_from('a"\x01闻😀'), st.integers(1, 20_000))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(parts, min_size=7, max_size=7), st.integers(3584, 50_000))
def test_any_verdict_can_be_made_to_fit(texts, room):
    name, title, text, url, extra, sentence, source = texts
    verdict = Verdict(
        id="v",
        channel="desk",
        article=Article(id=name, title=title, text=text, url=url, feed=url, extra={"x": extra}),
        kind="update",
        deliver=True,
        novelty=0.5,
        story="s",
        sources=[Source(source, source, source, 0.5)],
        new_sentences=[sentence] * 3,
        changes=[FactChange(sentence, sentence)],
        reason="It is new.",
    )
    record = fitted(Outgoing(topics.NOVEL, b"desk", verdict.to_json()), verdict, room)
    found = msgspec.json.decode(record.value, type=Verdict)
    assert record.size <= room
    assert (found.id, found.kind, found.truncated) == ("v", "update", found != verdict)


def test_the_novelty_worker_needs_no_topic_files(tmp_path):
    with NoveltyFilter() as judge:
        NoveltyWorker(judge).configure(
            Settings(channels={"oil": {"topic": tmp_path / "absent", "min_level": 4}})
        )
        assert judge.settings.channel("oil").min_level == 4
