"""The feeds to follow, and how to fetch them."""

from newsift.config.section import Section


class FeedSettings(Section):
    url: str
    title: str = ""
    folder: str = ""
    """Nested folders are joined by a slash."""
    always_deliver: bool = False

    @property
    def name(self) -> str:
        """What the feed's articles carry in `Article.feed`."""
        return self.url


class CrawlSettings(Section):
    pass
