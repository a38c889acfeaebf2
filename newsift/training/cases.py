"""Cases: an article, the sources to judge it against, and the right answer."""

from typing import NamedTuple

from newsift.records import Article


class Case(NamedTuple):
    id: str
    event: str
    sources: tuple[Article, ...]
    article: Article
    novel: bool
    """Whether the article should be delivered."""
    whole: bool = True
    """True for a `novel` label, on the article as a whole; False for `deliver`, which one fact decides."""
    kind: str = ""
