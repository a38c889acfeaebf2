"""Invented tolls that arrive out of order, each beside a case that looks the same and is news."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from random import Random

from newsift.encoder.pairs import Pair
from newsift.records import Article
from newsift.training.cases import Case
from recipes.corpora import lines
from recipes.lessons import Lesson

_EVENTS = (
    ("bus crash", "bus crashes"),
    ("bridge collapse", "bridge collapses"),
    ("hotel fire", "fire guts hotel"),
    ("landslide", "landslide buries homes"),
    ("ferry sinking", "ferry sinks"),
    ("factory blast", "blast tears through factory"),
    ("train derailment", "train derails"),
    ("flood", "river bursts its banks"),
    ("roof collapse", "roof collapses"),
)
_PLACES = (
    "Orlam",
    "Tarvos",
    "Vessen",
    "Kellmark",
    "Port Ansel",
    "Dravik",
    "Lunmouth",
    "Castleby",
    "Norhaven",
)
_OTHER_COUNTS = ("{n} arrested over {place} {thing}", "{n} rescued after {place} {thing}")
_WORDS = "two three four five six seven eight nine ten".split()


def late_tolls(count: int) -> Iterator[Case]:
    random = Random(0)
    for number in range(count):
        yield from _cases(f"tolls/{number}", random)


def toll_lessons(count: int, random: Random) -> Iterator[Lesson]:
    """One toll is told in many forms, and "rises to" is news only with a higher figure."""
    for _ in range(count):
        report, (low, _, high) = _reporter(random), _tolls(random)
        for known, claim, told in (
            (report(high), report(high), 1.0),
            (report(low), report(low), 1.0),
            (report(low), report(high), 0.0),
            (report(high, form=random.choice(_OTHER_COUNTS)), report(high), 0.0),
        ):
            yield Lesson(Pair(known.title, claim.title), told, 1.0, "toll")


def _cases(event: str, random: Random) -> Iterator[Case]:
    report, (low, middle, high) = _reporter(random), _tolls(random)
    hours = sorted(random.uniform(0, 8) for _ in range(3))
    first, late, last = map(report, (low, middle, high), hours)
    earlier = (first,) * (random.random() < 0.7)
    other_count = report(high, hours[2], random.choice(_OTHER_COUNTS))
    yield Case(event, event, (*earlier, last), late, False, kind="toll")
    yield Case(event, event, (first, other_count), late, True, kind="toll")
    yield Case(event, event, (*earlier, late), last, True, kind="toll")
    yield Case(event, event, (*earlier, report(middle, hours[2])), report(high, hours[1]), True, kind="toll")


def _tolls(random: Random) -> list[int]:
    return sorted(random.sample(range(2, random.choice((11, 11, 90))), 3))


def _reporter(random: Random) -> Callable[..., Article]:
    """Writes headlines on one event, each for another outlet."""
    (thing, happens), place = random.choice(_EVENTS), random.choice(_PLACES)

    def report(toll: int, hours: float = 0, form: str = "") -> Article:
        figure = _WORDS[toll - 2] if toll <= 10 and random.random() < 0.75 else str(toll)
        form = form or random.choice(lines("tolls.txt"))
        title = form.format(n=figure, thing=thing, happens=happens, place=place)
        published = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(hours=hours)
        url = f"https://outlet{random.randrange(10**6)}.example/"
        return Article(title=title[0].upper() + title[1:], url=url, published=published)

    return report
