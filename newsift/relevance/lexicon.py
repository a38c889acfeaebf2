"""The related and unrelated lexicons, as one table."""

from dataclasses import dataclass, fields
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from newsift.relevance.batch import Flags, Numbers, Places
from newsift.text.terms import Terms

Tag = Literal["noun", "name", "verb", "adjective", "adverb", "number", "other"]
TAGS: tuple[Tag, ...] = get_args(Tag)

Origin = Literal["trained", "learned", "edited"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)
TRAINED, LEARNED, EDITED = range(3)

MOST_WORDS = 30_000


@dataclass(frozen=True)
class Lexicon:
    """One row for each word, in the order of `terms`."""

    terms: Terms
    words: NDArray[np.object_]
    languages: NDArray[np.object_]
    """The language in which each word gives its term."""
    z: Numbers
    """Positive for a related word, negative for an unrelated one."""
    tags: Places
    origins: Places
    article_weights: Numbers
    sentence_weights: Numbers

    def __len__(self) -> int:
        return len(self.terms)

    def __getitem__(self, rows: Places | Flags) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    def joined(self, other: Self) -> Self:
        """With the rows of another lexicon, which shares no word with this one."""
        names = [column.name for column in fields(self)]
        both = type(self)(*(np.concatenate([getattr(self, name), getattr(other, name)]) for name in names))
        return both[both.terms.argsort()]

    def capped(self) -> Self:
        """Without the least telling words, if there are too many."""
        rank = np.where(self.origins == EDITED, np.inf, np.abs(self.z))
        return self[np.sort(np.argsort(-rank, kind="stable")[:MOST_WORDS])]

    def side(self, sign: int) -> Self:
        """The related (1) or unrelated (-1) words, most telling first."""
        rows = np.flatnonzero(self.z * sign > 0)
        return self[rows[np.argsort(-sign * self.z[rows], kind="stable")]]
