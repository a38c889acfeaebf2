"""Look-alike articles, made by filling the templates of `corpus/templates.txt` twice."""

import calendar
import re
from random import Random

import wordfreq

from newsift.records import Article

_SLOT = re.compile(r"\{([^{}]*)\}")
_TRADES = (
    "Industries",
    "Systems",
    "Bank",
    "Energy",
    "Financial",
    "International",
    "Foods",
    "Group",
    "",
    "",
    "",
)
_SYLLABLES = (
    "al bor cas del en far gri hol ith jun kel lor mar nev os pel quin ros sul tor um vel wyn zan".split()
)
_CHINESE_SYLLABLES = "华安瑞恒青岚远泰宁川澄岳辰丰禾岭"

Slots = dict[str, str]


class Filler:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._words = [word.title() for word in wordfreq.top_n_list("en", 12_000)[200:] if word.isalpha()]

    def fill(self, template: str, slots: Slots, style: int) -> Article:
        """Slots that `slots` lacks are drawn, and added to it."""
        for name in _SLOT.findall(template):
            slots.setdefault(name, self._draw(name))
        title, text = _SLOT.sub(lambda found: slots[found[1]], template).split("\n")
        return Article(title=(title.upper(), title.title(), title)[style], text=text)

    def _invented_name(self) -> str:
        return "".join(self._random.sample(_SYLLABLES, 3)).title()

    def _draw(self, slot: str) -> str:
        random, pick = self._random, self._random.choice
        name = pick([self._invented_name(), pick(self._words), pick(self._words)])
        if "|" in slot:
            return pick(slot.split("|"))
        return {
            "Org": " ".join(
                filter(None, [pick(["", "", "First", "American", "National"]), name, pick(_TRADES)])
            ),
            "Ticker": "".join(random.sample("BCDFGHKLMNPRSTVX", 4)),
            "Place": name,
            "Person": f"{pick(self._words)} {self._invented_name()}",
            "Month": pick(calendar.month_name[1:]),
            "Weekday": pick(list(calendar.day_name)),
            "day": str(random.randint(1, 28)),
            "n": str(random.randint(2, 90)),
            "d": f"{random.uniform(1, 9):.1f}",
            "big": f"{random.randint(20, 9000)},000",
            "机构": "".join(random.sample(_CHINESE_SYLLABLES, 2)) + pick(["科技", "股份", "银行"]),
            "地名": "".join(random.sample(_CHINESE_SYLLABLES, 2)) + pick("市县"),
        }[slot.rstrip("234")]


def is_subject(slot: str) -> bool:
    return slot.rstrip("2") in ("Org", "Ticker", "Place", "Person", "机构", "地名")
