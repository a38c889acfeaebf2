"""An endless stream of articles made from the corpora, for the benchmarks of size and of time.

Article `n` is the same in every run. 55% of articles start a story. A story takes its headline and sentences
from one article (Reuters 60%, AG News 22%, Timeline17 12%, BBC 6%), with a third of the later sentences
replaced from two others on the same topic. So that a million articles are not 30 copies of each real one, a
story has words of its own: every rare name is replaced from a Zipf-distributed pool of 500,000 invented
names, every figure by another of the same shape, and 60% of the words that under 1% of articles use by
others about as frequent. Common words stay, and with them the templates, such as Reuters' earnings tables.

The other 45% follow an earlier article, at a distance that is log-uniform up to `reach`. In equal
shares they are a copy with one figure changed, a rewrite that loses a third of the sentences and a fifth of
the words, and a development that keeps half the headline and lead and is otherwise mostly new.
"""

import os
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from newsift import Article, NoveltyFilter
from newsift.filter import Decision
from newsift.records import DAY, Arrival, Verdict, stable_id
from newsift.store.changes import Delivered, Fingerprint, Revision
from tests.support import corpus

DATA = Path(os.environ.get("NEWSIFT_DATA", "../shared/data"))
CORPORA = ("reuters21578", "agnews_test", "timeline17", "bbc")
WINDOW = 7 * DAY

_START = 1_700_000_000.0
_FOLLOWING = 0.45
_NAMES = 500_000
_BAND = 256
_DELIVERED = {"kind": "new", "deliver": True, "novelty": 1.0, "reason": "It was stored unjudged."}
_TOKEN = re.compile(r"([A-Za-z]{3,}|\d+)")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z\"])")
_SYLLABLES = [first + second for first in "bdfghklmnprstvwz" for second in ("a", "ir", "o", "un", "el")]


class Material:
    """The corpora, with what is needed to vary them."""

    def __init__(self, data: Path, each: int | None = None) -> None:
        records = (record for name in CORPORA for record in corpus(data, name, each))
        self.records = [record for record in records if (record["title"] + record["text"]).strip()]
        self.on_topic = defaultdict(list)
        counts, lower_case = Counter(), set()
        for at, record in enumerate(self.records):
            self.on_topic[_topic(record)].append(at)
            words = set(_TOKEN.findall(f"{record['title']} {record['text']}"))
            lower_case.update(filter(str.islower, words))
            counts.update(set(map(str.lower, words)))
        size = len(self.records)
        ranked = sorted(counts, key=lambda word: (-counts[word], word))
        self.words = [word for word in ranked if word in lower_case and counts[word] < size / 100]
        self.rank = {word: rank for rank, word in enumerate(self.words)}
        self.names = {
            word: rank
            for rank, word in enumerate(ranked)
            if word not in lower_case and word.isalpha() and counts[word] < size / 200
        }
        figures = {word for word in counts if word.isdigit() and int(word)}
        self.varied = self.rank.keys() | self.names.keys() | figures
        self.sentences = cache(self._sentences)

    def _sentences(self, at: int) -> list[str]:
        return _SENTENCE_END.split(self.records[at]["text"])

    def vary(self, text: str, story: int) -> str:
        pieces = _TOKEN.split(text)
        for at in range(1, len(pieces), 2):
            if (word := pieces[at].lower()) in self.varied:
                other = self._other(word, story)
                pieces[at] = other if pieces[at].islower() else _cased(other, pieces[at])
        return "".join(pieces)

    def _other(self, word: str, story: int) -> str:
        if word in self.names:
            return _name(int(_NAMES ** (0.4 + 0.6 * _chance(story, self.names[word]))))
        if word not in self.rank:
            digits = word.rstrip("0")
            return str(int(10 ** (len(digits) - 1 + _chance(story, int(word))))) + word[len(digits) :]
        rank = self.rank[word]
        if (chance := _chance(story, rank)) < 0.4:
            return word
        return self.words[(rank - rank % _BAND + int(chance * 1e6) % _BAND) % len(self.words)]


class Stream:
    """`span` articles arrive in one window. Without material, it knows only their times and stories."""

    def __init__(self, material: Material | None, span: int, reach: int | None = None) -> None:
        self._material = material
        self.span = span
        self._reach = reach or span

    def arrived(self, article: Article) -> float:
        """A clock for `NoveltyFilter`."""
        return self.arrival_of(number_of(article.id))

    def arrival_of(self, number: int) -> float:
        return _START + number * WINDOW / self.span

    def story(self, number: int) -> int:
        """The number of the article that started it."""
        while number and _chance(number, 0, 0) < _FOLLOWING:
            number -= int(min(number, self._reach) ** _chance(number, 0, 1))
        return number

    def articles(self, first: int, count: int) -> list[Article]:
        return [self.article(number) for number in range(first, first + count)]

    def article(self, number: int) -> Article:
        material, story = self._material, self.story(number)
        dice = random.Random(story)
        base = dice.randrange(len(material.records))
        donors = dice.choices(material.on_topic[_topic(material.records[base])], k=2)
        spare = [sentence for donor in donors for sentence in material.sentences(donor)]
        title, (lead, *rest) = material.records[base]["title"], material.sentences(base)
        rest = [dice.choice(spare) if dice.random() < 1 / 3 else sentence for sentence in rest]
        text = " ".join([lead, *rest])
        if story != number:
            dice = random.Random(number)
            kind = dice.randrange(3)
            if kind == 0:
                text = re.sub(r"\d+|$", f" {dice.randrange(2, 999)}", text, count=1)
            elif kind == 1:
                title = _thinned(title, 0.8, dice)
                text = _thinned(" ".join([lead, *(s for s in rest if dice.random() < 2 / 3)]), 0.8, dice)
            else:
                title = _thinned(title, 0.5, dice)
                rest = [dice.choice(spare) if dice.random() < 0.7 else sentence for sentence in rest]
                text = " ".join([_thinned(lead, 0.5, dice), *rest])
        title, text = material.vary(title, story), material.vary(text, story)
        return Article(id=f"{stable_id(str(number))}-{number}", title=title, text=text)


def number_of(article_id: str) -> int:
    return int(article_id.partition("-")[2])


def store(novelty_filter: NoveltyFilter, stream: Stream, articles: Iterable[Article], channel: str) -> None:
    """Writes all that delivering them would, without judging them."""
    arrivals, decision = [], Decision([], [])
    for article in articles:
        digest, arrived = article.digest(), stream.arrived(article)
        verdict = stable_id(channel, article.id)
        story = stable_id(channel, str(stream.story(number_of(article.id))))
        arrivals.append(Arrival(article, channel, arrived))
        decision.verdicts.append(
            Verdict(id=verdict, channel=channel, article=article, story=story, **_DELIVERED)
        )
        decision.changes.append(Revision(channel, article.id, digest, 0, story, arrived))
        decision.changes.append(Fingerprint(channel, digest, verdict, article.id, story, arrived))
        decision.changes.append(Delivered(channel, verdict, article, story, arrived))
    novelty_filter.commit(arrivals, decision)


def _chance(*numbers: int) -> float:
    """From 0 to 1. Python hashes whole numbers alike in every process."""
    return (hash(numbers) * 0x9E3779B97F4A7C15 >> 40) % 2**24 / 2**24


def _topic(record: dict) -> str:
    return record.get("event") or (record.get("topics") or [""])[0]


@cache
def _name(number: int) -> str:
    syllables = []
    while number:
        number, last = divmod(number, len(_SYLLABLES))
        syllables.append(_SYLLABLES[last])
    return "".join(syllables) + "k"


def _cased(word: str, like: str) -> str:
    return word.upper() if like.isupper() else word.capitalize()


def _thinned(text: str, share: float, dice: random.Random) -> str:
    """The first and last words stay."""
    words = text.split()
    return " ".join([w for at, w in enumerate(words) if at in (0, len(words) - 1) or dice.random() < share])
