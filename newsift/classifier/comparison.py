"""What the judge is asked, and what it answers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from newsift.classifier.statements import Statement, statements_of
from newsift.classifier.wrapping import unwrapped
from newsift.records import Article, FactChange
from newsift.text.analysis import Analyser, Analysis


class Report(NamedTuple):
    """An article, and its text without the wrapping."""

    article: Article
    analysis: Analysis
    publisher: str

    @classmethod
    def of(cls, article: Article, analyse: Analyser) -> "Report":
        whole = analyse(article)
        key = ("unwrapped", article.url, article.feed, str(article.extra.get("source")))
        if key not in whole.derived:
            core, publisher = unwrapped(article)
            whole.derived[key] = None if core is article else core, publisher
        core, publisher = whole.derived[key]
        return cls(article, analyse(core) if core else whole, publisher)

    @property
    def statements(self) -> list[Statement]:
        return statements_of(self.analysis)

    def hours_after(self, other: "Report") -> float | None:
        mine, theirs = self.article.published, other.article.published
        return (mine - theirs).total_seconds() / 3600 if mine and theirs else None


class Recalled(NamedTuple):
    """A delivered article that recall has found, as a source for the judge."""

    report: Report
    similarity: float
    seq: int
    """Its place in the order of delivery."""


class Comparison(NamedTuple):
    target: Report
    sources: Sequence[Recalled]
    """Closest first; never empty."""
    threshold: float


class Judgement(NamedTuple):
    novelty: float
    deliver: bool
    why: str = ""
    """A clause, if something other than the threshold decided."""
    teller: Recalled | None = None
    """The source that comes nearest to having told it."""
    new_sentences: Sequence[str] = ()
    changes: Sequence[FactChange] = ()
    explain: "Callable[[], Judgement] | None" = None
    """Gives it again, with what is new. Only an update shows that, so it is worked out when asked for."""
