"""Cases made from the invented, model-labelled texts in `corpus/`."""

import re
from collections.abc import Iterator
from itertools import product
from random import Random
from typing import NamedTuple

from newsift.records import Article
from recipes.corpora import INVENTED, lines

_SYLLABLES = "bar cor del fen gar hol kes lin mor nev pra sul tav vor wick ton ley ard".split()
_SLOT = re.compile(r"\{([^{}]+)\}")


class Timeline(NamedTuple):
    """One story in stages. The reports of a stage tell the same, and each stage is a development."""

    event: str
    stages: list[list[Article]]
    look_alike: Article


def timelines() -> Iterator[Timeline]:
    for path in sorted(INVENTED.glob("timelines-*.txt")):
        for number, block in enumerate(path.read_text("utf-8").strip().split("\n\n")):
            tagged: dict[str, list[Article]] = {}
            for line in block.strip().splitlines():
                tagged.setdefault(line[0], []).append(_item(line[2:]))
            look_alike = tagged.pop("x")[0]
            yield Timeline(f"{path.stem}/{number}", list(tagged.values()), look_alike)


def look_alikes(random: Random, times: int) -> Iterator[tuple[str, Article, Article]]:
    """Two different things in one template. Most of its slots are filled alike."""
    for (number, template), _ in product(enumerate(lines("look-alikes.txt")), range(times)):
        slots = _SLOT.findall(template)
        first = [_filling(slot, random) for slot in slots]
        second = [
            _filling(slot, random) if at == 0 or random.random() < 0.5 else first[at]
            for at, slot in enumerate(slots)
        ]
        one, other = (
            _item(_SLOT.sub("{}", template).format(*_one_name(slots, each))) for each in (first, second)
        )
        if one.title != other.title:
            yield f"look-alikes/{number}", one, other


def invented_name(random: Random) -> str:
    return "".join(random.sample(_SYLLABLES, random.choice((2, 2, 3)))).title()


def wrapped(article: Article, random: Random) -> Article:
    """As another outlet would pass it on."""
    name = invented_name(random)
    outlet = random.choice(
        (f"{name} Times", f"The {name} Post", f"{name} News", f"{name.lower()}.com", f"{name} Echo")
    )
    label = random.choice(("BREAKING", "Watch", "Exclusive", "Live updates", "Just in", "Report"))
    title, text = article.title, article.text
    match random.randrange(5):
        case 0 | 1:
            title = f"{title} {random.choice('-|–')} {outlet}"
        case 2:
            title = f"{label}: {title}"
        case 3:
            title = f"{title} {random.choice(('(VIDEO)', '[photos]', '– video', '– live', '(2 min read)'))}"
        case _:
            text = text and f"{invented_name(random).upper()} ({name} Wire) - {text}"
    return Article(title=title, text=text)


def _item(line: str) -> Article:
    title, _, text = line.partition("|")
    return Article(title=title.strip(), text=text.strip())


def _filling(slot: str, random: Random) -> str:
    match slot:
        case "Name":
            return invented_name(random)
        case "NAME":
            return invented_name(random).upper()
        case "N":
            return str(random.randint(10, 99))
        case "D":
            return str(random.randint(1, 7))
    return random.choice(slot.split("/"))


def _one_name(slots: list[str], fillings: list[str]) -> list[str]:
    """A template that opens with a name and has one more names the same company twice."""
    names = [at for at, slot in enumerate(slots) if slot.title() == "Name"]
    twice = len(names) == 2 and names[1] - names[0] > 1 and "D" not in slots[: names[1]]
    return [
        fillings[names[0]].title() if twice and at == names[1] else each for at, each in enumerate(fillings)
    ]
