"""The design's promises, on seeded streams."""

from random import Random
from statistics import fmean

import pytest
from msgspec import json, structs

from newsift import Article, NoveltyFilter, Settings
from newsift.intake import PublishedClock
from newsift.records import DAY
from tests.core.samples import FIRE, stream
from tests.support import json_lines, newsift

SEEDS = range(3)


def essence(verdicts):
    """Recall is approximate, so the faintest sources may differ."""
    return [
        structs.replace(v, sources=[s for s in v.sources if s.similarity > 0.3], novelty=0, reason="")
        for v in verdicts
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_only_articles_delivered_in_the_same_channel_are_evidence(seed):
    random, articles = Random(seed), stream(seed)
    settings = Settings(channels={"courts": {"keywords": ["court", "police", "company"]}})
    delivered, held = {"desk": {}, "courts": {}}, 0
    with NoveltyFilter(config=settings, clock=PublishedClock()) as f:
        for start in range(0, len(articles), 10):
            channel = random.choice(list(delivered))
            for verdict in f.sift(articles[start : start + 10], channel):
                assert {source.verdict for source in verdict.sources} <= delivered[channel].keys()
                assert verdict.deliver == (verdict.kind in ("new", "update"))
                assert verdict.story and verdict.reason.endswith(".") and 0 <= verdict.novelty <= 1
                if verdict.kind in ("redundant", "duplicate"):
                    held += 1
                    assert verdict.sources
                if verdict.kind == "redundant":
                    ages = [
                        verdict.article.published - delivered[channel][s.verdict] for s in verdict.sources
                    ]
                    assert max(ages).total_seconds() <= 7 * DAY
                if verdict.deliver:
                    assert verdict.new_sentences
                    delivered[channel][verdict.id] = verdict.article.published
    assert held > 10


@pytest.mark.parametrize("seed", SEEDS)
def test_batch_size_and_restarts_change_no_verdict(seed, tmp_path):
    random, articles = Random(seed), stream(seed)
    with NoveltyFilter(clock=PublishedClock()) as f:
        whole = f.sift(articles)
    assert {"new", "update", "redundant", "duplicate"} <= {verdict.kind for verdict in whole}
    with NoveltyFilter(clock=PublishedClock()) as f:
        assert essence(f.sift([article])[0] for article in articles) == essence(whole)
    pieces = []
    while len(pieces) < len(articles):
        with NoveltyFilter(tmp_path, clock=PublishedClock()) as f:
            pieces += f.sift(articles[len(pieces) : len(pieces) + random.randint(1, 70)])
    assert essence(pieces) == essence(whole)


def test_the_command_line_gives_the_librarys_verdicts():
    articles = stream(7, 64)
    with NoveltyFilter() as f:
        expected = [json.decode(verdict.to_json()) for verdict in f.sift(articles)]
    lines = "".join(json.encode(article).decode() + "\n" for article in articles)
    assert json_lines(newsift("filter", "-", "--all", input=lines).stdout) == expected


def test_a_second_pass_delivers_nothing_and_stores_no_verdict_twice(tmp_path):
    articles = [structs.replace(article, id=str(n)) for n, article in enumerate(stream(4))]
    with NoveltyFilter(tmp_path) as f:
        first = f.sift(articles)
    with NoveltyFilter(tmp_path) as f:
        again = f.sift(articles)
        assert [verdict.id for verdict, _ in f.log.after(0)] == [verdict.id for verdict in first]
    assert [(v.id, v.kind) for v in again] == [(v.id, "seen") for v in first]


def test_torch_and_onnx_agree():
    from newsift.classifier.judge import Judge

    articles = stream(5, 160)
    with NoveltyFilter() as on_onnx, NoveltyFilter() as on_torch:
        on_torch._judge = Judge(Settings(), "cpu", on_torch.analyse, on_torch=True)
        on_onnx.remember(articles[:60])
        on_torch.remember(articles[:60])
        pairs = list(zip(on_onnx.judge(articles[60:]), on_torch.judge(articles[60:]), strict=True))
    assert not any("failed" in verdict.reason for pair in pairs for verdict in pair)
    assert sum(a.kind != b.kind for a, b in pairs) <= 0.01 * len(pairs)
    assert (
        fmean(abs(a.novelty - b.novelty) for a, b in pairs) < 0.015
    )  # ONNX Runtime also rounds what goes into each layer


def test_early_exits_only_save_time():
    articles = stream(6)
    with NoveltyFilter() as quick, NoveltyFilter(config=Settings(early_exits=False)) as slow:
        quick.remember(articles[:40])
        slow.remember(articles[:40])
        pairs = list(zip(quick.judge(articles[40:]), slow.judge(articles[40:]), strict=True))
    assert all(a.deliver or not b.deliver for a, b in pairs)
    assert any(a.novelty != b.novelty for a, b in pairs)


def test_a_plainly_new_article_is_delivered_at_a_glance(monkeypatch):
    other = Article(
        title="Dunmarrow school wins national chess title",
        text="Pupils from Dunmarrow beat forty teams in Saturday's final, their coach said.",
    )
    with NoveltyFilter() as novelty_filter:
        novelty_filter.remember([FIRE])
        monkeypatch.setattr("newsift.classifier.judge.Scorer.score", None)
        (verdict,) = novelty_filter.judge([other])
    assert verdict.sources and verdict.deliver and 0.8 < verdict.novelty < 1
