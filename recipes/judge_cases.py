"""The cases that the novelty CNN learns from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from random import Random

from msgspec.structs import replace

from newsift.classifier.comparison import Report
from newsift.index.sources import MAX_SOURCES, close_enough
from newsift.records import Article
from newsift.text.analysis import Analyser, Analysis
from newsift.text.language import language_of
from newsift.training.cases import Case, read_cases
from recipes.corpora import INVENTED, Written, article_of, is_kept_from_reader, lines, records, written
from recipes.invented import look_alikes, timelines, wrapped
from recipes.streams import Stream
from recipes.templates import Filler, is_subject

_REPEATS_DELIVERED = 0.35
_FILLINGS = 16


def from_stream(data: Path, name: str) -> Iterator[Case]:
    """Against a memory like a filter's: everything but repeats, and a share of those."""
    stream, random, delivered = Stream.read(data, name), Random(name), []
    for at, row in enumerate(stream.rows):
        cosines = stream.cosines[at, delivered]
        order = (-cosines).argsort(kind="stable")
        sources = sorted(delivered[each] for each in order[: close_enough(cosines[order].tolist())])
        repeat = row["label"] == "repeat"
        told = any(stream.first[each] == stream.first[at] for each in sources)
        # A repeat of something that was not recalled would teach the CNN to hold back without evidence.
        if sources and row["label"] != "angle" and (told or not repeat):
            articles = tuple(stream.articles[each] for each in sources)
            yield Case(row["id"], name, articles, stream.articles[at], not repeat, kind=row["label"])
        if not (repeat and told) or random.random() < _REPEATS_DELIVERED:
            delivered.append(at)


def from_archive(data: Path, name: str, count: int) -> Iterator[Case]:
    """Unlabelled: the first articles of an archive, against the nearest earlier ones."""
    stream = Stream([row for row in records(data, name)[:count] if row["text"].strip()])
    for at, article in enumerate(stream.articles):
        near = stream.nearest(at, at, MAX_SOURCES, 0)
        if near := sorted(near[: close_enough(stream.cosines[at, near].tolist())]):
            sources = tuple(stream.articles[each] for each in near)
            yield Case(article.id, f"{name}/{4 * at // count}", sources, article, True)


def from_edits(data: Path) -> Iterator[Case]:
    for row in records(data, "edits"):
        if row["label"] != "angle":
            sources = tuple(map(article_of, row["sources"]))
            yield Case(
                row["id"],
                row["event"],
                sources,
                article_of(row["article"]),
                row["label"] == "update",
                kind=row["form"],
            )


def from_tap_dlnd(data: Path) -> list[Case]:
    return list(read_cases([data / "tap-dlnd.jsonl.gz"]))


def from_whole_articles(data: Path) -> Iterator[Case]:
    """Unlabelled: an article without its headline, against others on its event."""
    random, events = Random(0), defaultdict(list)
    for name in ("ecbplus", "gvc", "basil"):
        for row in records(data, name):
            events[f"{name}/{row['event']}"].append(Article(id=row["id"], text=row["text"][:3000]))
    for event, articles in events.items():
        for article in random.sample(articles, min(len(articles), 1 if event.startswith("basil") else 12)):
            others = [each for each in articles if each is not article]
            if sources := random.sample(others, min(len(others), random.choice((2, 3, 4)))):
                yield Case(article.id, event, tuple(sources), article, True)


def from_corrections() -> list[Case]:
    """Invented cases that the manual or the tests rely on, or that a model once got wrong."""
    return list(read_cases([INVENTED / "corrections.jsonl"]))


def from_inventions(data: Path) -> Iterator[Case]:
    maker = _Maker(Random(0))
    for each in written():
        if is_kept_from_reader(each.event):
            yield from maker.from_statements(each)
    yield from maker.from_timelines()
    for event, one, other in look_alikes(Random(1), 12):
        if is_kept_from_reader(event):
            yield maker.case("look-alike", event, [one], other, True)
    yield from maker.from_templates()
    real = [case for case in from_edits(data) if is_kept_from_reader(case.event)]
    for case in [case for case in real if case.kind == "article"] + real[:100]:
        yield from maker.with_added_lines(case.event, case.sources[0])
    for case in read_cases([INVENTED / "developments-tune.jsonl"]):
        yield case._replace(kind="development")


def from_mixed_edits(data: Path) -> Iterator[Case]:
    """Editors reword as they add news. Without these, the CNN takes a rewording for the sign of a repeat."""
    return (case._replace(kind="edit-mixed") for case in _mixed_edits(data, _Maker(Random(1))))


def _mixed_edits(data: Path, maker: "_Maker") -> Iterator[Case]:
    for each in written():
        if is_kept_from_reader(each.event):
            yield from maker.reworded_with_news(each)
    real = [case for case in from_edits(data) if is_kept_from_reader(case.event) and not case.novel]
    for case in [case for case in real if case.kind == "article"] + real[:150]:
        yield from maker.with_added_lines(case.event, case.sources[0], case.article)


class _Maker:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._lines = {
            (language, news): [
                line for line in lines(name) if is_kept_from_reader(line) and language_of(line) == language
            ]
            for language in ("en", "zh")
            for news, name in ((True, "added-lines.txt"), (False, "furniture.txt"))
        }

    def case(
        self,
        kind: str,
        event: str,
        sources: Sequence[Article],
        article: Article,
        novel: bool,
        hours: float = 0,
    ) -> Case:
        """Dates, ids and publishers are drawn by chance, so that their absence tells the CNN nothing."""
        random, start = self._random, datetime(2026, 1, 1, tzinfo=UTC)
        dated, edited = hours or random.random() < 0.5, kind.startswith("edit") and random.random() < 0.5
        gap = hours or random.expovariate(1 / random.choice((2, 20)))
        placed = [
            replace(
                each,
                id=str(min(at, len(sources) - edited)),
                published=start + timedelta(hours=after) if dated else None,
            )
            for at, (each, after) in enumerate(
                [*((each, n - len(sources) + 1) for n, each in enumerate(sources)), (article, gap)]
            )
        ]
        if edited and random.random() < 0.5:
            placed = [replace(each, feed="own") for each in placed]
        return Case(f"{event}/{kind}", event, tuple(placed[:-1]), placed[-1], novel, kind=kind)

    def from_statements(self, written: Written) -> Iterator[Case]:
        (event, source, said), pick = written, self._random.choice
        headline, body = Article(title=source.title), Analysis(source).sentences[1:]
        for tag in ("H=", "H=", "H+", "H+", "Hx"):
            for title in self._random.sample(said[tag], min(1, len(said[tag]))):
                yield self.case(
                    "headline", event, [pick((headline, source))], Article(title=title), tag != "H="
                )
        for tag in ("H=", "H+"):
            yield self.case(
                "edit-headline", event, [source], replace(source, id="", title=pick(said[tag])), tag == "H+"
            )
        for tag in ("S=", "S=", "S+", "S+"):
            yield self.case(
                "edit-sentence", event, [source], _with_sentence(source, pick(said[tag])), tag == "S+"
            )
        yield self.case(
            "rewrite", event, [source], _article(pick(said["H="]), said["S="][: pick((1, 2, 5))]), False
        )
        yield self.case("follow-up", event, [source], _article(pick(said["H+"]), said["S="][:2]), True)
        yield self.case(
            "excerpt",
            event,
            [source],
            _article(pick((source.title, pick(said["H="]))), body[: pick((1, 2))]),
            False,
        )
        if self._random.random() < 0.5:
            yield self.case(
                "edit-extended",
                event,
                [_article(source.title, body[:1])],
                _with_sentence(source, said["S+"][-1]),
                True,
            )
            yield from self.with_added_lines(event, source)
        elif "-en" in event:
            copied = pick((headline, source))
            yield self.case("wrapped", event, [copied], wrapped(copied, self._random), False)

    def reworded_with_news(self, written: Written) -> Iterator[Case]:
        (event, source, said), pick = written, self._random.choice
        reworded = replace(source, title=pick((source.title, source.title, pick(said["H="]))))
        for sentence in self._random.sample(said["S="], min(pick((1, 1, 2)), len(said["S="]))):
            reworded = _with_sentence(reworded, sentence)
        yield self.case("edit-sentence", event, [source], reworded, False)
        yield self.case("edit-sentence", event, [source], _with_sentence(reworded, pick(said["S+"])), True)
        yield from self.with_added_lines(event, source, reworded)

    def with_added_lines(self, event: str, source: Article, edited: Article | None = None) -> Iterator[Case]:
        """The lines go into the source itself, or into `edited`, a version of it that adds nothing."""
        edited = edited or source
        language = "zh" if "-zh" in event else "en"
        for news in (True, False):
            sentences = Analysis(edited).sentences[1:]
            furniture = self._random.sample(
                self._lines[language, False], self._random.choice((0, 0, 1) if news else (1, 1, 3))
            )
            for line in [self._random.choice(self._lines[language, True])] * news + furniture:
                sentences = [line, *sentences] if self._random.random() < 0.3 else [*sentences, line]
            yield self.case("edit-added", event, [source], _article(edited.title, sentences), news)

    def from_templates(self) -> Iterator[Case]:
        """A wire's reports on other companies, in the same form and partly with the same figures."""
        random, filler, templates = self._random, Filler(self._random), lines("templates.txt")
        for at in [*range(0, len(templates), 2)] * _FILLINGS:
            template, style, slots, articles = "\n".join(templates[at : at + 2]), random.randrange(3), {}, []
            for _ in range(random.randint(2, 5)):
                slots = {k: v for k, v in slots.items() if not is_subject(k) and random.random() < 0.3}
                articles.append(filler.fill(template, slots, style))
            yield self.case("look-alike", f"templates/{at}", articles[:-1], articles[-1], True)

    def from_timelines(self) -> Iterator[Case]:
        pick, analyse = self._random.choice, Analyser()
        for event, stages, look_alike in timelines():
            if not is_kept_from_reader(event):
                continue
            if self._random.random() < 0.4:
                stages = [[Article(title=each.title) for each in reports] for reports in stages]
            yield self.case("look-alike", event, [stages[0][0]], look_alike, True)
            for number, reports in enumerate(stages):
                known = [each[0] for each in stages[:number]]
                yield self.case("stage", event, [*known, reports[0]], reports[-1], False)
                if known:
                    yield self.case("stage", event, known, pick(reports), True)
            for earlier, later in pairwise(stages):
                if all(Report.of(each[0], analyse).statements[0].figures for each in (earlier, later)):
                    yield self.case(
                        "late", event, later[:1], pick(earlier), False, hours=-self._random.uniform(0.5, 5)
                    )


def _with_sentence(source: Article, sentence: str) -> Article:
    """In the place of the sentence that it is most like, or else added."""
    analyse = Analyser()
    body, (new, *_) = (
        Report.of(source, analyse).statements[1:],
        Report.of(Article(text=sentence), analyse).statements,
    )
    closest = max(body, key=new.likeness)
    if new.likeness(closest) < 0.3:
        return _article(source.title, [*(each.text for each in body), sentence])
    return _article(source.title, [sentence if each is closest else each.text for each in body])


def _article(title: str, sentences: Sequence[str]) -> Article:
    return Article(title=title, text="\n\n".join(sentences))
