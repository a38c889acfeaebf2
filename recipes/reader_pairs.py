"""The labelled pairs that the cross-encoder learns from."""

import re
from collections.abc import Iterator
from itertools import permutations, product
from pathlib import Path
from random import Random

from newsift.classifier.alignment import Alignment
from newsift.classifier.comparison import Recalled, Report
from newsift.classifier.passages import opening_pair, sentence_pair
from newsift.encoder.pairs import Pair
from newsift.records import Article
from newsift.text.analysis import Analyser, Analysis
from newsift.text.language import language_of
from newsift.text.terms import terms_of, weight_of
from recipes.corpora import article_of, is_kept_from_reader, lines, records, written
from recipes.invented import look_alikes, timelines, wrapped
from recipes.labelled_pairs import labelled
from recipes.lessons import Lesson
from recipes.near_misses import near_misses
from recipes.streams import Stream, stream_names, teaches_reader
from recipes.tolls import toll_lessons

_RELATED = 0.12
_EASILY_CONFUSED = 0.24
_TOLL = re.compile(
    r"\b[1-9]\d{0,2}(?= (?:people |more )?(?:dead|killed|die|injured|missing|arrested|wounded))"
    r"|(?:(?<=kills )|(?<=rises to )|(?<=least ))[1-9]\d{0,2}\b(?![,.]\d)"
)


def first_round(data: Path, random: Random) -> list[Lesson]:
    return [*_in_english(data, random, 0), *from_public_pairs(data, random)]


def second_round(data: Path, random: Random) -> list[Lesson]:
    """The same news in other pairs, and other languages word by word."""
    return [
        *_in_english(data, random, 0.2),
        *labelled(data, "polish", random),
        *labelled(data, "polish", random, 0.6),
        *random.sample(list(from_russian_headlines(data)), 2500),
        *from_chinese_statements(),
        *from_timelines("foreign", random),
    ]


def third_round(data: Path, random: Random) -> list[Lesson]:
    """Mostly the streams' own labels, which are stricter than those of single pairs, and near misses."""
    lessons = [each for each in second_round(data, random) if random.random() < _share_in_third_round(each)]
    close = list(near_misses(data, random))
    return [*lessons, *random.sample(close, min(len(close), 5000))]


def last_round(data: Path, random: Random) -> list[Lesson]:
    """Other languages once more, and tolls, with enough of the rest that it is not forgotten."""
    return [
        *from_timelines("foreign", random),
        *labelled(data, "polish", random, 0.3),
        *random.sample(list(from_russian_headlines(data)), 1000),
        *toll_lessons(160, random),
        *random.sample(third_round(data, random), 4500),
    ]


def _share_in_third_round(lesson: Lesson) -> float:
    if lesson.origin == "english":
        return 0.3 if lesson.same_event and lesson.told < 0.5 else 0.06
    return {"repeat": 0.8, "update": 0.8, "polish": 0.5, "toll": 1, "added": 0.6}.get(lesson.origin, 0.3)


def _in_english(data: Path, random: Random, headlines_only: float) -> Iterator[Lesson]:
    for name in filter(teaches_reader, stream_names(data)):
        stream = Stream.read(data, name)
        yield from from_stream(stream, random)
        yield from from_changed_items(stream, random)
    yield from labelled(data, "english", random, headlines_only)
    yield from from_edits(data)
    yield from from_edited_sentences(data)
    yield from random.sample(list(from_statements(random)), 4000)
    yield from random.sample([*from_timelines("world", random), *from_timelines("mixed", random)], 4000)


def from_stream(stream: Stream, random: Random) -> Iterator[Lesson]:
    def lesson(at: int, source: int, before: int, told: float, origin: str) -> Lesson:
        others = [each for each in stream.nearest(at, before, 5, _RELATED) if random.random() < 0.6]
        pair = opening_pair(
            stream.analyses[at], stream.analyses[source], [stream.analyses[n] for n in others]
        )
        return Lesson(pair, told, stream.rows[at]["event"] == stream.rows[source]["event"], origin)

    for at, row in enumerate(stream.rows):
        first = stream.first[at]
        if row["label"] == "repeat":
            # The first report is the one that a filter has surely delivered.
            direct = {first, stream.places[row["of"]]}
            told_by = [
                each for each in stream.reports[first] if each < at and stream.cosines[at, each] >= _RELATED
            ]
            told_by.sort(
                key=lambda each: (
                    -stream.cosines[at, each] * (2 if each in direct else 1) * random.uniform(0.6, 1)
                )
            )
            for source in told_by[: 1 + (random.random() < 0.4)]:
                yield lesson(at, source, at, 1.0 if source in direct else 0.92, "repeat")
        # Every report of a development would have been news before the first one came.
        kind = stream.rows[first]["label"]
        if kind == "update":
            near = stream.nearest(at, first, 4, _RELATED)
            chosen = near[:1] + random.sample(near[1:], min(len(near[1:]), 1)) if at == first else near[:3]
            for source in chosen if at == first or not chosen else [random.choice(chosen)]:
                yield lesson(at, source, first, 0.0 if at == first else 0.04, "update")
        elif kind == "new":
            for source in stream.nearest(at, first, 1, _EASILY_CONFUSED):
                if random.random() < stream.cosines[at, source] * (2 if at == first else 1):
                    yield lesson(at, source, first, 0.0, "new")


def from_changed_items(stream: Stream, random: Random) -> Iterator[Lesson]:
    """Real items with one thing changed: a toll, the wrapping, or a line added to the text."""
    added, furniture = _lines("added-lines.txt"), _lines("furniture.txt")
    for at, row in enumerate(stream.rows):
        article, analysis = stream.articles[at], stream.analyses[at]
        source = stream.analyses[stream.places.get(row["of"], at)]
        if (
            row["label"] == "repeat"
            and (toll := _TOLL.search(article.title))
            and toll[0] in source.title.split()
        ):
            for factor, told in (
                (random.uniform(1.0, 1.3), 0.0),
                (random.uniform(1.3, 3), 0.0),
                (random.uniform(0.3, 0.8), 0.85),
            ):
                figure = str(max(2, int(int(toll[0]) * factor) + (factor > 1)))
                title, text = (
                    re.sub(rf"\b{toll[0]}\b", figure, each) for each in (article.title, article.text)
                )
                yield Lesson(
                    opening_pair(Analysis(Article(title=title, text=text)), source), told, 1.0, "toll"
                )
        if row["label"] == "update" and row["of"] and random.random() < 0.12:
            for lead in analysis.sentences[1:2]:
                if len(set(terms_of(lead)) & set(terms_of(analysis.title))) > 2:
                    yield Lesson(beside_closest(lead, source), 0.0, 1.0, "added")
        match int(random.random() * 110) if article.title else None:
            case 0:
                yield Lesson(beside_closest(random.choice(added), analysis), 0.0, 1.0, "added")
            case 1 | 2:
                yield Lesson(beside_closest(random.choice(furniture), analysis), 1.0, 1.0, "furniture")
            case 3:
                yield Lesson(opening_pair(Analysis(wrapped(article, random)), analysis), 1.0, 1.0, "wrapped")


def from_edited_sentences(data: Path) -> Iterator[Lesson]:
    """The reworded sentences of articles whose edit was no news."""
    for case in records(data, "edits"):
        if (case["form"], case["label"]) == ("article", "repeat") and not is_kept_from_reader(case["event"]):
            target, source = (
                Report.of(article_of(each), Analyser()) for each in (case["article"], *case["sources"])
            )
            for line in Alignment(target, [Recalled(source, 1.0, 0)]).lines:
                if line.place and not line.verbatim and line.likeness > 0.6:
                    pair = sentence_pair(line.statement.text, line.closest.statement.text, source.analysis)
                    yield Lesson(pair, 0.95, 1.0, "reworded")


def from_timelines(name: str, random: Random) -> Iterator[Lesson]:
    def lesson(target: Article, source: Article, told: float, same_event: float = 1.0) -> Lesson:
        shown = (each if random.random() < 0.7 else Article(title=each.title) for each in (target, source))
        return Lesson(opening_pair(*map(Analysis, shown)), told, same_event, "timeline")

    for event, stages, look_alike in timelines():
        if name in event and not is_kept_from_reader(event):
            yield lesson(look_alike, stages[0][0], 0.0, 0.0)
            for number, reports in enumerate(stages):
                yield from (lesson(target, source, 1.0) for target, source in permutations(reports, 2))
                for target, source in random.sample(
                    list(product(reports, stages[number - 1])), 3 * bool(number)
                ):
                    yield lesson(target, source, 0.0)
    for event, one, other in look_alikes(random, 12):
        if not is_kept_from_reader(event):
            yield Lesson(opening_pair(Analysis(other), Analysis(one)), 0.0, 0.0, "look-alike")


def from_public_pairs(data: Path, random: Random) -> Iterator[Lesson]:
    """Swapped roles, which feeds hardly ever show."""
    short = [row for row in records(data, "paws") if len(row["a"]) < 110]
    for row in random.sample(short, 800):
        yield Lesson(Pair(row["a"], row["b"]), row["label"] == "paraphrase", 1.0, "paws")


def from_russian_headlines(data: Path) -> Iterator[Lesson]:
    """Near paraphrases are left out: some are repeats, and some are a higher toll."""
    for row in records(data, "paraphraser_ru"):
        if row["label"] != "near_paraphrase":
            same = row["label"] == "paraphrase"
            pair = opening_pair(*(Analysis(Article(title=row[side], language="ru")) for side in "ab"))
            yield Lesson(pair, 1.0 if same else 0.05, 1.0 if same else 0.5, "russian")


def from_chinese_statements() -> Iterator[Lesson]:
    for event, article, statements in written("zh"):
        for tag in () if is_kept_from_reader(event) else ("H=", "H+", "Hx"):
            for headline in statements[tag]:
                pair = opening_pair(*(Analysis(Article(title=each)) for each in (headline, article.title)))
                yield Lesson(pair, tag == "H=", tag != "Hx", "chinese")


def from_edits(data: Path) -> Iterator[Lesson]:
    for case in records(data, "edits"):
        if case["form"] == "teaser" and case["label"] != "angle" and not is_kept_from_reader(case["event"]):
            pair = opening_pair(
                Analysis(article_of(case["article"])), Analysis(article_of(case["sources"][0]))
            )
            repeat = case["label"] == "repeat"
            yield from [Lesson(pair, repeat, 1.0, "edit")] * (1 if repeat else 2)


def from_statements(random: Random) -> Iterator[Lesson]:
    furniture = _lines("furniture.txt")
    for event, article, statements in written("en"):
        if is_kept_from_reader(event):
            continue
        source = Analysis(article)
        for tag in ("H=", "H+", "Hx"):
            for headline in statements[tag]:
                known = (
                    source if random.random() < 0.5 or tag == "H=" else Analysis(Article(title=article.title))
                )
                yield Lesson(
                    opening_pair(Analysis(Article(title=headline)), known),
                    tag == "H=",
                    tag != "Hx",
                    "headline",
                )
        for tag, sentences in (
            ("S=", statements["S="]),
            ("S+", statements["S+"]),
            ("S=", [random.choice(furniture)]),
        ):
            for sentence in english(sentences):
                yield Lesson(beside_closest(sentence, source), tag == "S=", 1.0, "sentence")


def beside_closest(sentence: str, source: Analysis) -> Pair:
    terms = set(terms_of(sentence))
    closest = max(source.sentences, key=lambda each: sum(map(weight_of, terms.intersection(terms_of(each)))))
    return sentence_pair(sentence, closest, source)


def _lines(name: str) -> list[str]:
    return english([line for line in lines(name) if not is_kept_from_reader(line)])


def english(sentences: list[str]) -> list[str]:
    return [each for each in sentences if language_of(each) == "en"]
