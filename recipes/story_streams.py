"""Streams of articles whose events are known, for the story model to learn from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from newsift.records import Article
from recipes import corpora
from recipes.corpora import Record, article_of, records
from recipes.gist_vectors import learned_translations
from recipes.templates import Filler, Slots, is_subject

_HELD_BACK = 0.6
"""The share of repeats that never enter the memory."""
_ENGLISH = ("world", "tech", "popular")
_TEXT_LENGTHS = (0, 200, 200, 10_000, 10_000)
# Foreign streams, each beside English news on other events, of the same weeks where there is any.
_UNRELATED = {
    "polish-2023-10-26": "world-2023-10-09",
    "german-2023-04-17": "world-2023-03-27",
    "chinese-2025-10-22": "tech-2023-10-03",
    "russian-2020-07-06": "world-2023-07-04",
}


class Item(NamedTuple):
    article: Article
    event: str
    told_by: str | None = None
    """For an article that is held back, the id of the one that it repeats."""


def labelled(rows: Sequence[Record], random: Random, without: Sequence[str] = ()) -> list[Item]:
    return [
        Item(
            article_of({name: value for name, value in row.items() if name not in without}),
            row["event"],
            row["of"] if row.get("label") == "repeat" and random.random() < _HELD_BACK else None,
        )
        for row in rows
    ]


def names_in(data: Path) -> list[str]:
    return sorted(path.name.partition(".")[0] for path in (data / "streams/train").iterdir())


def feeds(data: Path, names: Sequence[str], random: Random) -> Iterator[list[Item]]:
    """Real feeds: whole, some as headlines alone or without dates, and as a small channel would see them."""
    for number, name in enumerate(names):
        rows = records(data, f"streams/train/{name}")
        without = {1: ["text"], 4: ["feed", "published"]}.get(number % 7, [])
        yield labelled(rows, random, without if name.startswith("world") else [])
        if not name.startswith(_ENGLISH):  # there are few of these
            yield from (labelled(rows, random, without) for without in (["text"], ["text"], []))
        for _ in range(3):
            events = {row["event"] for row in random.sample(rows, 20)}
            own = [row for row in rows if row["event"] in events]
            own = [own[at] for at in sorted(random.sample(range(len(own)), min(len(own), 45)))]
            without = random.choice([[], ["feed", "published"], ["feed", "published", "text"]])
            yield [item._replace(told_by=None) for item in labelled(own, random, without)]


def whole_articles(data: Path, random: Random) -> Iterator[list[Item]]:
    """ECB+ and GVC pair each event with others of the same kind."""
    ecb, shootings, basil = (records(data, name) for name in ("ecbplus", "gvc", "basil"))
    for rows in (ecb, ecb, shootings, shootings, basil):
        yield labelled(random.sample(rows, len(rows)), random, random.choice([[], ["published"]]))
    for _ in range(3):
        topics = random.sample(sorted({row["topic"] for row in ecb}), 10)
        rows = [row for row in ecb if row["topic"] in topics]
        yield labelled(random.sample(rows, len(rows)), random)


def look_alikes(data: Path, random: Random) -> Iterator[list[Item]]:
    """Short streams, in which a story often meets the first article on a like event."""
    ecb = records(data, "ecbplus")
    for _ in range(150):
        topics = random.sample(sorted({row["topic"] for row in ecb}), 5)
        rows = [row for row in ecb if row["topic"] in topics]
        yield labelled(random.sample(rows, random.choice([15, 30, 60])), random)


def invented(random: Random) -> Iterator[list[Item]]:
    """Templates filled in for many subjects, and short reports with their developments and look-alikes."""
    filler, templates = Filler(random), "\n".join(corpora.lines("templates.txt")).split("\n")
    for size in [400, 400, *[6] * 150]:
        style, items = random.randrange(3), list[Item]()
        chosen = random.sample(range(0, len(templates), 2), 1 if size < 10 else 12)
        filled: list[tuple[int, Slots, str]] = []
        for number in range(size):
            at, slots, event = random.choice(filled) if filled else (chosen[0], {}, "")
            same = bool(filled) and random.random() < 0.25
            if not same:
                event = str(number)
                at, slots = (at, slots) if random.random() < 0.5 else (random.choice(chosen), {})
            kept = 0.8 if same else random.choice([0.3, 0.7])
            slots = {k: v for k, v in slots.items() if (same if is_subject(k) else random.random() < kept)}
            items.append(Item(filler.fill("\n".join(templates[at : at + 2]), slots, style), event))
            filled.append((at, slots, event))
        yield items
    for written in corpora.written():
        source, said = written.article, written.statements
        length = random.choice(_TEXT_LENGTHS)
        later = [
            Item(Article(title=random.choice(said[head]), text=random.choice(said[body])[:length]), "same")
            for head, body in (("H=", "S="), ("H+", "S+"))
        ]
        later += [Item(Article(title=title), title) for title in said.get("Hx", ()) if not length]
        random.shuffle(later)
        yield [Item(Article(title=source.title, text=source.text[:length]), "same"), *later]


def translations(data: Path, random: Random) -> Iterator[list[Item]]:
    """Translations, cut as feeds cut them, after English news that has the originals of most of them."""
    by_language = defaultdict(list)
    for record in learned_translations(data):
        by_language[record["language"]].append(record)

    def cut(record: Record, length: int) -> Item:
        return Item(Article(title=record["title"], text=record["text"][:length]), record["event"])

    for foreign, english in _UNRELATED.items():
        news = labelled(records(data, f"streams/train/{english}")[:1000], random)
        others = labelled(records(data, f"streams/train/{foreign}"), random)
        yield news + others
    news = labelled(records(data, "streams/train/world-2023-08-09"), random)
    for language in sorted(by_language.keys() - {"en", "sw"}):
        for length in (200, 10_000, random.choice(_TEXT_LENGTHS)):
            own, originals = by_language[language], by_language["en"]
            if random.random() < 0.3:
                own, originals = originals, own
            known = [cut(each, random.choice([length, length, 200])) for each in random.sample(originals, 34)]
            yield (
                [item._replace(told_by=None) for item in random.sample(news, 40)]
                + known
                + [cut(each, length) for each in own]
            )
