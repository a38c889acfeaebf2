"""The examples that a topic keeps, to test its updates on."""

from collections.abc import Sequence

import msgspec
import numpy as np

from newsift.records import Article
from newsift.relevance.batch import Flags
from newsift.text.analysis import Analysis

_MOST_OF_A_CLASS = 150
_MOST_CHARACTERS = 4000


class Kept(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    relevant: bool
    title: str = ""
    text: str = ""
    language: str | None = None

    def __post_init__(self) -> None:
        if not (self.title.strip() or self.text.strip()):
            raise ValueError("the example has no title and no text")

    def analysis(self) -> Analysis:
        return Analysis(Article(title=self.title, text=self.text, language=self.language))


def keep(analyses: Sequence[Analysis], labels: Flags) -> tuple[Kept, ...]:
    """An even spread of each class."""
    kept = []
    for relevant in (True, False):
        own = np.flatnonzero(labels == relevant)
        for at in own[np.linspace(0, len(own) - 1, min(len(own), _MOST_OF_A_CLASS)).astype(int)]:
            each = analyses[at]
            title, text = each.title[:_MOST_CHARACTERS], each.text.strip()[:_MOST_CHARACTERS]
            kept.append(Kept(relevant, title, text, each.language))
    return tuple(kept)
