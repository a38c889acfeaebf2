"""What the judge is asked, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple

from newsift.records import FactChange
from newsift.text.analysis import Analysis


class Comparison(NamedTuple):
    target: Analysis
    sources: Sequence[Analysis]
    """Closest first; never empty."""
    similarities: Sequence[float]
    threshold: float


class Judgement(NamedTuple):
    novelty: float
    same_event: int | None
    """The source whose story the article belongs to, if any."""
    new_sentences: list[str]
    changes: list[FactChange]
    doubt: str = ""
    """Why the article could not be judged, as a clause. It is then delivered."""
