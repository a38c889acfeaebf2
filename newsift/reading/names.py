"""What to call an article's feed or outlet."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from newsift.config import Settings
from newsift.errors import StateError
from newsift.feeds.record import FeedRecord, position_name
from newsift.outlets import named_source, outlet_of
from newsift.reading.display import host, shortened
from newsift.records import Article
from newsift.store.database import Database
from newsift.store.positions import Positions

_LONGEST_NAME = 60


class Names:
    """For one page or message: it remembers the titles that it has read."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._positions = Positions(database)
        self._feed_title = cache(self._read_feed_title)

    def of(self, article: Article) -> str:
        """The source that an aggregator names, the feed's title, or the link's host."""
        name = named_source(article)[0] or self._feed_title(article.feed or "")
        return shortened(name or host(article.url) or host(article.feed), _LONGEST_NAME)

    def of_outlets(self, articles: Sequence[Article]) -> list[str]:
        """For articles of different outlets. A feed that links to several of them names none."""
        names = [self.of(article) for article in articles]
        uses = Counter(names)
        return [
            name if uses[name] == 1 else outlet_of(article)
            for name, article in zip(names, articles, strict=True)
        ]

    def _read_feed_title(self, name: str) -> str:
        """Never a feed's address, which may hold a key."""
        if (feed := self._settings.feed(name)) and feed.title:
            return feed.title
        with suppress(StateError):  # the problems page reports a damaged record
            if title := FeedRecord.from_bytes(self._positions.get(position_name(name))).title:
                return title
        return "" if "/" in name else name
