"""Real repeats with a little news put in. The developments that get hidden look like these."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from random import Random

from newsift.classifier.passages import opening_pair
from newsift.records import Article
from newsift.text.analysis import Analysis
from newsift.text.terms import terms_of, total_weight
from recipes.corpora import article_of, records
from recipes.labelled_pairs import label_lines
from recipes.lessons import Lesson
from recipes.streams import Stream, stream_names, teaches_reader

_COUNT = re.compile(
    r"(?<![\d,.$£€-])\b[1-9]\d{0,2}(?:,\d{3})?\b(?![,.:-]\d)"
    r"(?= (?:\w+ )?(?:dead|deaths|die|kill|injur|missing|arrest|wound|hurt"
    r"|people|hostages|flee|evacu|rescu|jobs))"
    r"|(?:(?<=kills )|(?<=rises to )|(?<=least )|(?<=killing ))[1-9]\d{0,2}\b(?![,.]\d)",
    re.IGNORECASE,
)
_JOINTS = ("; ", "; ", ", ", " as ", ", and ", " - ", ": ")
_LEAST_NEWS = 8
_CLAUSE_WORDS = 9

Beside = dict[str, list[Article]]
"""The articles that repeat a source, under "repeat", and those that develop it, under "update"."""


def near_misses(data: Path, random: Random) -> Iterator[Lesson]:
    for source, beside in _sources(data):
        known = Analysis(source)
        repeats = [each for each in beside["repeat"] if each.title]
        for update in beside["update"] * 2 if repeats else ():
            repeat, other = random.choice(repeats), random.choice(repeats)
            if total_weight(set(terms_of(_clause(update, source))) - set(known.bag.terms)) >= _LEAST_NEWS:
                yield _lesson(_with_more(repeat, update, source, random), known, 0.03, "compound")
                # Or any headline in two parts would pass for news.
                if other is not repeat:
                    yield _lesson(_with_more(repeat, other, source, random), known, 0.95, "compound repeat")
        for repeat in repeats:
            if (count := _COUNT.search(repeat.title)) and count[0] in source.title.split():
                higher = int(int(count[0].replace(",", "")) * random.uniform(1.05, 1.7)) + 1
                title, text = (
                    re.sub(rf"\b{count[0]}\b", f"{higher:,}", x) for x in (repeat.title, repeat.text)
                )
                yield _lesson(Article(title=title, text=text), known, 0.0, "count")


def _sources(data: Path) -> Iterator[tuple[Article, Beside]]:
    items = {row["id"]: row for row in records(data, "streams/unlabelled/english")}
    found: dict[str, Beside] = defaultdict(lambda: defaultdict(list))
    for target, source, _, letter in label_lines("english"):
        if kind := {"T": "repeat", "D": "update"}.get(letter):
            found[source][kind].append(article_of(items[target]))
    yield from ((article_of(items[source]), beside) for source, beside in found.items())
    for name in filter(teaches_reader, stream_names(data)):
        stream = Stream.read(data, name)
        updates = defaultdict(list)
        for row, article in zip(stream.rows, stream.articles, strict=True):
            if row["label"] == "update" and row["of"]:
                updates[stream.first[stream.places[row["of"]]]].append(article)
        for first, (_, *repeats) in stream.reports.items():
            yield (
                stream.articles[first],
                {"repeat": [stream.articles[each] for each in repeats], "update": updates[first]},
            )


def _with_more(repeat: Article, more: Article, source: Article, random: Random) -> Article:
    """The other article's news becomes the end of the headline, or the lead."""
    if random.random() < 0.3:
        return Article(title=repeat.title, text=f"{more.title}. {repeat.text}")
    headline = " ".join(Analysis(repeat).title.split()[: _CLAUSE_WORDS + 3])
    return Article(title=f"{headline}{random.choice(_JOINTS)}{_clause(more, source)}", text=repeat.text)


def _clause(article: Article, source: Article) -> str:
    """A headline without the subject that the source has named."""
    named = set(terms_of(source.title))
    words = Analysis(article).title.rpartition(": ")[2].split()
    rest = list(dropwhile(lambda word: named.issuperset(terms_of(word)), words))
    return " ".join((rest if len(rest) > 3 else words)[:_CLAUSE_WORDS])


def _lesson(target: Article, source: Analysis, told: float, origin: str) -> Lesson:
    return Lesson(opening_pair(Analysis(target), source), told, 1.0, origin)
