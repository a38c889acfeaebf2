"""A story in a few lines: what happened, what has changed since, and who reports it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import NamedTuple

from newsift.config import Settings
from newsift.errors import StateError
from newsift.feeds.record import FeedRecord, position_name
from newsift.outlets import named_source, outlet_of
from newsift.records import Article
from newsift.store.database import Database
from newsift.store.positions import Positions
from newsift.store.stories import EVERY_KIND, NEWEST, REPEATS, REPORTS, Stored, Stories
from newsift.stream.presentation.display import headline, host, shortened, what_changed

_LONGEST_NAME = 60
_OPENING_REPORTS = 12
_TYPICAL_ENOUGH = 0.6
_RECENT_REPORTS = 20
_DEVELOPMENTS_SHOWN = 3
_OUTLETS_LISTED = 12


class Names:
    """What to call an article's feed or outlet. For one page or message: it remembers the titles read."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._positions = Positions(database)
        self._feed_title = cache(self._read_feed_title)

    def of(self, article: Article) -> str:
        """The source that an aggregator names, the feed's title, or the link's host."""
        name = named_source(article)[0] or self._feed_title(article.feed or "")
        return shortened(name or host(article.url) or host(article.feed), _LONGEST_NAME)

    def of_outlets(self, reports: Sequence[Stored]) -> list[tuple[str, Stored]]:
        """For reports of different outlets. A feed that links to several of them names none."""
        named = [(self.of(each.verdict.article), each) for each in reports]
        uses = Counter(name for name, _ in named)
        named = [(name if uses[name] == 1 else outlet_of(each.verdict.article), each) for name, each in named]
        return [(name, each) for name, each in named if name]

    def _read_feed_title(self, name: str) -> str:
        """Never a feed's address, which may hold a key."""
        if (feed := self._settings.feed(name)) and feed.title:
            return feed.title
        with suppress(StateError):  # the problems page reports a damaged record
            if title := FeedRecord.from_bytes(self._positions.get(position_name(name))).title:
                return title
        return "" if "/" in name else name


class Card(NamedTuple):
    story: str
    lead: Stored
    """The report whose headline is the story's title."""
    developments: list[Stored]
    """Newest first."""
    outlets: list[str]
    """All of them, as `outlet_of` gives them."""
    named: list[tuple[str, Stored]]
    """The outlets that reported it last, each with its latest report."""
    reports: int
    """How many were delivered, up to `COUNT_LIMIT`."""

    @property
    def title(self) -> str:
        return headline(self.lead.verdict.article)

    def detail(self, development: Stored) -> str:
        """What changed, for the latest development and for an edit that kept the story's headline."""
        verdict = development.verdict
        needed = development is self.developments[0] or headline(verdict.article) == self.title
        return what_changed(verdict) if needed else ""


def card_of(stories: Stories, names: Names, story: str, span: tuple[float, float] | None = None) -> Card:
    """With a `span` of arrival time, only the developments and outlets in it count."""
    outlets = stories.outlets_between(story, *span) if span else stories.outlets(story)
    before = max(each.seq for each in outlets) + 1 if span else NEWEST
    lead = lead_of(stories, story, before)
    reports = stories.in_story(story, REPORTS, _RECENT_REPORTS, before).items
    later = [each for each in reports if each.seq > lead.seq and (not span or each.arrived >= span[0])]
    repeats = stories.in_story(story, REPEATS, _RECENT_REPORTS, before).items if later else []
    developments, everyone = _developments(later, _repeated(repeats)), [each.outlet for each in outlets]
    named = names.of_outlets(stories.at([each.seq for each in outlets[:_OUTLETS_LISTED]]))
    return Card(story, lead, developments, list(filter(None, everyone)), named, stories.count(story, REPORTS))


def lead_of(stories: Stories, story: str, before: int = NEWEST) -> Stored:
    """The first delivered report that was repeated, or whose headline is like other outlets' opening ones.

    The very first is often a preview or a side report. Later reports have no say, so the title stays.
    """
    opening = stories.first_in_story(story, EVERY_KIND, _OPENING_REPORTS)
    opening = [each for each in opening if each.seq < before]
    reports = [each for each in opening if each.verdict.kind in REPORTS]
    reports = [each for each in reports if not _asks(each)] or reports
    repeated = _repeated(opening)
    if len(reports) < 2 or reports[0].verdict.id in repeated:
        return (reports or opening)[0]  # its repeats can outlive it
    grams = {each.seq: _grams(each) for each in opening}
    by_outlet: dict[str, set[str]] = defaultdict(set)
    for each in opening:
        by_outlet[outlet_of(each.verdict.article)] |= grams[each.seq]
    users = Counter(chain.from_iterable(by_outlet.values()))

    def likeness(report: Stored) -> float:
        own = grams[report.seq]
        return (sum(map(users.__getitem__, own)) - len(own)) / math.sqrt(len(own) + 1)

    enough = _TYPICAL_ENOUGH * max(map(likeness, reports))
    return next(each for each in reports if each.verdict.id in repeated or likeness(each) >= enough)


def _developments(later: Sequence[Stored], repeated: set[str]) -> list[Stored]:
    """The newest, and the latest of those that changed a fact or that other outlets went on to repeat."""

    def weighty(report: Stored) -> bool:
        return report.verdict.id in repeated or any(change.was for change in report.verdict.changes)

    others = sorted(later[1:], key=lambda report: (not weighty(report), _asks(report)))
    return sorted([*later[:1], *others[: _DEVELOPMENTS_SHOWN - 1]], key=lambda report: -report.seq)


def _repeated(reports: Sequence[Stored]) -> set[str]:
    """The ids of the verdicts that these repeat."""
    verdicts = (each.verdict for each in reports)
    return {each.sources[0].verdict for each in verdicts if each.kind not in REPORTS and each.sources}


def _asks(report: Stored) -> bool:
    return report.verdict.article.title.rstrip().endswith(("?", "？"))


def _grams(report: Stored) -> set[str]:
    """Its headline's runs of three characters, which serve for any language."""
    title = headline(report.verdict.article).casefold()
    return {title[at : at + 3] for at in range(len(title) - 2)}
