"""The labelled data, and the scoring of deliveries by the `score.py` that comes with it."""

import importlib.util
import os
import re
from collections import Counter
from functools import cache
from pathlib import Path
from unittest.mock import patch

import msgspec

from newsift import Article, NoveltyFilter, Settings
from newsift.feeds.files import read_articles
from newsift.intake import PublishedClock
from newsift.training.cases import Case, read_cases
from recipes.corpora import article_of
from recipes.streams import is_english, teaches_reader

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("NEWSIFT_DATA", ROOT.parent / "shared" / "data"))


@cache
def scoring():
    spec = importlib.util.spec_from_file_location("score", DATA.parent / "score.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def streams(split, *, english=True):
    """Of `train`, only the weeks that the cross-encoder has not seen."""
    paths = sorted((DATA / "streams" / split).iterdir())
    return [path for path in paths if is_english(path.name) == english and not teaches_reader(path.name[:-9])]


def articles_in(path):
    return list(map(article_of, scoring().read(path)))


def sift(articles, settings=None):
    with NoveltyFilter(config=settings or Settings(), clock=PublishedClock()) as novelty_filter:
        return novelty_filter.sift(articles)


def count(path, verdicts) -> Counter:
    """`verdicts` are newsift's, or a peer's deliveries as booleans."""
    rows = [
        msgspec.to_builtins(each) if hasattr(each, "kind") else {"deliver": each, "changes": [], "story": at}
        for at, each in enumerate(verdicts)
    ]
    with patch.object(scoring(), "sift", lambda _: rows):
        return scoring().count_stream(path)


def show_counts(name, counts):
    print(f"  {name:<34}{scoring().show(counts)}", flush=True)


def edits(split):
    return [
        Case(
            row["id"],
            row["event"],
            tuple(map(article_of, row["sources"])),
            article_of(row["article"]),
            row["label"] == "update",
            False,
            row["form"],
        )
        for row in scoring().read(DATA / "edits.jsonl.gz")
        if row["split"] == split and row["label"] != "angle"
    ]


def tap_dlnd():
    return read_cases([DATA / "tap-dlnd.jsonl.gz"])


def developments(part):
    return read_cases([ROOT / f"corpus/developments-{part}.jsonl"])


def show_cases(name, cases, delivered):
    news = [given for case, given in zip(cases, delivered, strict=True) if case.novel]
    repeats = [given for case, given in zip(cases, delivered, strict=True) if not case.novel]
    held, hidden = repeats.count(False), news.count(False)
    print(
        f"  {name:<34}repeats held {held} of {len(repeats)} ({held / max(len(repeats), 1):.1%}),"
        f" news hidden {hidden} of {len(news)} ({hidden / max(len(news), 1):.1%})",
        flush=True,
    )


def wire():
    return list(read_articles(DATA / "reuters21578.jsonl.gz", lambda error: None))


def wire_sample():
    """A stretch that nothing was adjusted on, and the places of the first reports within it."""
    articles, stretch = wire(), range(14_000, 16_000)
    firsts = [at - stretch.start for at in first_reports(articles) if at in stretch]
    return articles[stretch.start : stretch.stop], firsts


def first_reports(articles: list[Article]):
    """The places of articles whose headline has a ticker that no earlier article has."""
    known, places = set(), []
    for at, article in enumerate(articles):
        if set(re.findall(r"<([A-Z.]+)>", article.title)) - known:
            places.append(at)
        known.update(re.findall(r"<([A-Z.]+)>", f"{article.title} {article.text}"))
    return places
