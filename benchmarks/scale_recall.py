"""How many of the sources that exact search would give does the filter find?

Exact search takes the cosine of a query's outline with that of every article in the window, by a sparse
matrix product, and picks sources by the filter's rule: the latest near-copy, and the closest up to four.
Sources count from a cosine of 0.3, and are reported in two groups: those of the query's own story, and
look-alikes from other stories.

The queries are the next articles of the stream, those that followed the oldest in a large channel, and then
real ones: the first two reports of each ECB+ event and each TAP-DLND event's sources are stored for the
trial, and other outlets' reports are asked for.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np
from scipy.sparse import csr_array

from benchmarks.scale_filler import ORIGINALS, is_copy
from benchmarks.scale_stream import DATA, Stream, number_of
from newsift import Article, NoveltyFilter
from newsift.index.outline import KEY_BITS, KEY_MASK, UNIT, Outline, outline_of, unpack
from newsift.index.sources import MAX_SOURCES, NEAR_COPY
from newsift.records import DAY, DEFAULT_CHANNEL
from newsift.store.changes import Delivered
from tests.support import corpus

RELATED = 0.3
TIE = 0.002
"""Outlines are rounded, so a source within this of the one wanted is as close."""

Found = list[tuple[float, int]]
"""Cosines, each with its `seq`, closest first."""


class _Undo(Exception):
    pass


def measure_recall(novelty_filter: NoveltyFilter, stream: Stream, articles: Sequence[Article]) -> list[str]:
    """Lines to print. The filter's clock must stand at the first article; its state is left as it was."""
    now = stream.arrived(articles[0])
    earlier, later, events = _real_reports()
    headlines = [Article(id=f"{each.id}/headline", title=" ".join(each.text.split()[:12])) for each in later]
    groups = {"stream": articles, "real reports": later, "their first 12 words alone": headlines}
    if stream.span > 2 * ORIGINALS:
        groups["after the oldest"] = stream.articles(ORIGINALS, len(articles))
    queries = [article for group in groups.values() for article in group]
    sql = novelty_filter.database.sql
    lines = []

    def story(article_id: str) -> object:
        return events.get(article_id.removesuffix("/headline")) or stream.story(number_of(article_id))

    def story_at(seq: int) -> object:
        article_id = novelty_filter.memory.by_seq(seq).article.id
        return None if article_id not in events and is_copy(seq, number_of(article_id)) else story(article_id)

    with suppress(_Undo), novelty_filter.memory.transaction():
        novelty_filter.apply(Delivered(DEFAULT_CHANNEL, each.id, each, each.id, now) for each in earlier)
        stored = sql.execute(
            "SELECT seq, outline FROM outlines WHERE seq NOT IN"
            " (SELECT seq FROM delivered WHERE channel = ? AND arrived < ?) ORDER BY seq",
            (DEFAULT_CHANNEL, now - novelty_filter.settings.channel(DEFAULT_CHANNEL).window_days * DAY),
        )
        outlines = [outline_of(novelty_filter.analyse(article)) for article in queries]
        exact = iter(exact_sources(outlines, iter(lambda: stored.fetchmany(4000), [])))
        for name, group in groups.items():
            tally = _Tally(story_at)
            for verdict in novelty_filter.judge(group):
                wanted = next(exact)
                if verdict.kind != "duplicate":
                    seq_of = novelty_filter.memory.seq_of
                    found = [(each.similarity, seq_of(each.verdict)) for each in verdict.sources]
                    tally.add(wanted, found, story(verdict.article.id))
            lines.append(f"{name}: {tally}")
        raise _Undo
    return lines


def exact_sources(queries: Sequence[Outline], stored: Iterable[Sequence[tuple[int, Outline]]]) -> list[Found]:
    """Only those from `RELATED` up. `stored` comes in order."""
    wanted = _matrix(queries).T.tocsr()
    best: list[Found] = [[] for _ in queries]
    latest: list[Found] = [[] for _ in queries]
    for chunk in stored:
        seqs, outlines = zip(*chunk, strict=True)
        cosines = (_matrix(outlines) @ wanted).toarray()
        floors = [min(own[-1][0], NEAR_COPY) if len(own) == MAX_SOURCES else RELATED for own in best]
        for row, query in zip(*np.nonzero(cosines >= np.array(floors, np.float32)), strict=True):
            best[query].append((float(cosines[row, query]), seqs[row]))
            if cosines[row, query] >= NEAR_COPY:
                latest[query] = best[query][-1:]
        best = [sorted(own, reverse=True)[:MAX_SOURCES] for own in best]
    chosen = (list(dict.fromkeys(last + own))[:MAX_SOURCES] for last, own in zip(latest, best, strict=True))
    return [sorted(own, reverse=True) for own in chosen]


class _Tally:
    def __init__(self, story_at: Callable[[int], object]) -> None:
        self._story_at = story_at
        self._hits = defaultdict(list)
        self._shortfalls = []

    def add(self, wanted: Found, found: Found, story: object) -> None:
        found = found + [(0.0, -1)] * MAX_SOURCES
        for (cosine, seq), (stand_in, _) in zip(wanted, found, strict=False):
            hit = seq in dict(map(reversed, found)) or abs(stand_in - cosine) <= TIE
            self._hits["same story" if self._story_at(seq) == story else "look-alikes"].append(hit)
            self._hits["together"].append(hit)
            if not hit:
                self._shortfalls.append(cosine - stand_in)

    def __str__(self) -> str:
        groups = (name for name in ("same story", "look-alikes", "together") if self._hits[name])
        parts = [f"{name} {np.mean(self._hits[name]):.1%} of {len(self._hits[name])}" for name in groups]
        if self._shortfalls:
            parts.append(f"a missed one's stand-in is {np.median(self._shortfalls):.3f} less close (median)")
        return "; ".join(parts)


def _real_reports() -> tuple[list[Article], list[Article], dict[str, str]]:
    earlier, later, events, counts = {}, {}, {}, Counter()

    def add(to: dict[str, Article], record: dict, event: str) -> None:
        article = Article(id=f"{event}/{record['id']}", title=record.get("title"), text=record["text"])
        to[article.id], events[article.id] = article, event

    for record in corpus(DATA, "ecbplus"):
        counts[record["event"]] += 1
        if counts[record["event"]] <= 6:
            add(earlier if counts[record["event"]] <= 2 else later, record, f"ecbplus/{record['event']}")
    for case in corpus(DATA, "tap-dlnd"):
        for source in case["sources"]:
            add(earlier, source, f"tap/{case['event']}")
        add(later, case["article"], f"tap/{case['event']}")
    return list(earlier.values()), list(later.values()), events


def _matrix(outlines: Sequence[Outline]) -> csr_array:
    entries, lengths = unpack(outlines)
    weights = (entries >> KEY_BITS).astype(np.float32) / UNIT
    arrays = weights, (entries & KEY_MASK).astype(np.int32), np.append(0, lengths.cumsum()).astype(np.int32)
    return csr_array(arrays, (len(outlines), KEY_MASK + 1))
