"""Novelty cases whose answer is known by construction."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeVar

from newsift.records import Article
from newsift.text.analysis import Analysis
from newsift.training.cases import Case
from newsift.training.corpora import Corpora, Record, Written, article_of
from newsift.training.edits import Editor

T = TypeVar("T")

_LONGEST = 24
"""Sentences. Longer articles are cut, which loses nothing that the CNN's windows could see."""


def constructed_cases(corpora: Corpora, seed: int) -> list[Case]:
    builder = _Builder(Random(seed))
    outlets = corpora.events("basil") | corpora.events("ecbplus") | corpora.events("gvc")
    return [
        *(case for event, records in outlets.items() for case in builder.overlaps(event, records)),
        *(
            case
            for event, records in corpora.events("ecbplus").items()
            for case in builder.coreferent(event, records)
        ),
        *builder.look_alikes(corpora.events("ecbplus")),
        *(
            case
            for event, records in corpora.events("timeline17").items()
            for case in builder.later(event, records)
        ),
        *(case for written in corpora.written() for case in builder.rewrites(written)),
    ]


class _Builder:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._editor = Editor(random)

    def overlaps(self, event: str, records: Sequence[Record]) -> Iterator[Case]:
        """A source is given a share of the target's sentences, reworded, beside other outlets' articles."""
        for record in self._random.sample(records, min(len(records), 8)):
            sentences = _sentences(record)
            others = [each for each in records if each is not record]
            if len(sentences) < 5:
                continue
            for novel in (True, False):
                share = self._random.uniform(0, 0.3) if novel else self._random.uniform(0.7, 1)
                rewording = self._random.uniform(0, 0.6)
                given = [
                    self._editor.reword(s, rewording) for s in sentences if self._random.random() < share
                ]
                self._random.shuffle(given)
                sources = [_joined("", _sentences(each)) for each in self._some(others, 2)]
                # In a cluster of short reports, two other outlets may already have said it all.
                if novel and not event.startswith("basil"):
                    sources = sources[:1]
                if sources := sources + ([_joined("", given)] if given else []):
                    yield _case("overlap", event, sources, _joined(record["title"], sentences), novel)
            start = self._random.randrange(3)
            excerpt = [
                self._editor.reword(s, 0.3) for s in sentences[start : start + self._random.randint(1, 4)]
            ]
            whole = _joined(record["title"], sentences)
            yield _case("excerpt", event, [whole], _joined(record["title"], excerpt), False)
            yield _case("teaser-then-full", event, [_joined(record["title"], sentences[:1])], whole, True)
            first, last = sorted(self._random.sample(range(2, 14), 2))
            if event.startswith("basil") and others and len(sentences) > last:
                rest = [_joined("", sentences[:first] + sentences[last:]), _joined("", _sentences(others[0]))]
                yield _case("withheld", event, rest, _joined("", sentences[first:last]), True)

    def coreferent(self, event: str, records: Sequence[Record]) -> Iterator[Case]:
        """Another outlet's own sentences, on happenings that people marked as in the sources or not."""
        for record in records:
            others = self._some([each for each in records if each is not record], 3)
            known = {cluster for each in others for s in each["sentences"] for cluster in s["clusters"]}
            marked = [s for s in record["sentences"] if s["validated"] and s["clusters"]]
            repeated = [s["text"] for s in marked if known.issuperset(s["clusters"])]
            fresh = [s["text"] for s in marked if known.isdisjoint(s["clusters"])]
            for sentences, novel in ((repeated, False), (fresh, True)):
                if sentences and others:
                    yield _case(
                        "cross-outlet", event, list(map(article_of, others)), _joined("", sentences), novel
                    )

    def look_alikes(self, events: dict[str, list[Record]]) -> Iterator[Case]:
        for event, records in events.items():
            twins = [
                r
                for name, own in events.items()
                if name != event
                for r in own
                if r["topic"] == records[0]["topic"]
            ]
            for record in self._some(records, 4) if twins else ():
                target = _joined("", _sentences(record)[: self._random.choice([1, 2, _LONGEST])])
                yield _case("look-alike", event, list(map(article_of, self._some(twins, 3))), target, True)

    def later(self, event: str, records: Sequence[Record]) -> Iterator[Case]:
        """An article on a running story, against what was written well before it."""
        ordered = sorted(records, key=lambda record: record["published"])
        for at in self._some(range(40, len(ordered)), 40):
            sources = [
                _joined("", _sentences(each)) for each in self._some(ordered[max(0, at - 80) : at - 30], 3)
            ]
            target = _sentences(ordered[at])[: self._random.choice([2, _LONGEST, _LONGEST])]
            yield _case("later", event, sources, _joined("", target), True)

    def rewrites(self, written: Written) -> Iterator[Case]:
        said, source, pick = written.statements, written.article, self._random.choice
        headline, body = Article(title=source.title), Analysis(source).sentences[1:]
        teaser = _joined(source.title, body[:1])
        yield _case(
            "headline", written.event, [pick([headline, source])], Article(title=pick(said["H="])), False
        )
        for rewrite in (said["S="], said["S="][:1], said["S="][-2:]):
            yield _case("rewrite", written.event, [source], _joined(pick(said["H="]), rewrite), False)
        # One changed fact does not make an article novel as a whole; the last of each kind is wholly new.
        news = _joined(said["H+"][-1], said["S+"][-1:])
        yield _case("follow-up", written.event, [pick([headline, teaser])], news, True)
        if len(body) >= 4:
            yield _case("teaser-then-full", written.event, [teaser], _joined(pick(said["H="]), body), True)

    def _some(self, items: Sequence[T], count: int) -> list[T]:
        return self._random.sample(items, min(count, len(items)))


def _sentences(record: Record) -> list[str]:
    return Analysis(Article(text=record["text"][:8000])).sentences[:_LONGEST]


def _joined(title: str, sentences: Sequence[str]) -> Article:
    return Article(title=title, text="\n\n".join(sentences))


def _case(kind: str, event: str, sources: Sequence[Article], article: Article, novel: bool) -> Case:
    return Case(f"{event}/{article.id}", event, tuple(sources), article, novel, kind=kind)
