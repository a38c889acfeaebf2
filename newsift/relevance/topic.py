"""`Topic`: one subject, and how relevant articles are to it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from newsift.errors import InputError
from newsift.fields import as_article
from newsift.records import Article, Relevance
from newsift.relevance import topic_file
from newsift.relevance.batch import Batch
from newsift.relevance.features import Method
from newsift.relevance.keywords import Keywords
from newsift.relevance.model import Model
from newsift.relevance.topic_file import Kept, keep
from newsift.text.analysis import Analysis

ArticleLike = Article | Analysis | Mapping[str, Any] | str
"""An article, its fields, its text alone, or an analysis that several topics share."""
Articles = Iterable[ArticleLike] | ArticleLike

_DEFAULT_METHOD = Method()
_BATCH_SIZE = 512


class Update(NamedTuple):
    """What came of self-learning."""

    accepted: bool
    reason: str
    """One sentence."""
    added: tuple[str, ...] = ()
    """Words new to either lexicon: the related ones first, each side by Z-score."""
    removed: tuple[str, ...] = ()


class Topic:
    """Make one with `train`, `from_keywords` or `load`. A topic never changes; `learn` returns another."""

    def __init__(
        self, keywords: Keywords, model: Model | None = None, kept: Sequence[Kept] = (), version: int = 1
    ) -> None:
        self._keywords, self._model, self._kept = keywords, model, kept
        self.keywords = keywords.written
        self.languages = tuple(sorted(model.languages)) if model else ()
        """Those that it has been trained for."""
        self.version = version
        """Starts at 1, and rises with each accepted update."""
        self.update: Update | None = None
        """For a topic that `learn` returned: what changed, or why nothing did."""

    @classmethod
    def train(
        cls,
        relevant: Articles = (),
        other: Articles = (),
        *,
        relevant_sentences: Iterable[str] = (),
        other_sentences: Iterable[str] = (),
        method: Method = _DEFAULT_METHOD,
    ) -> Self:
        """A labelled sentence is an example of its own, and keeps its label inside any labelled article."""
        # SciPy takes half a second to import, and scoring never needs it.
        from newsift.relevance.training import train

        sentences = [_analyses(relevant_sentences), _analyses(other_sentences)]
        sides = [_analyses(relevant) + sentences[0], _analyses(other) + sentences[1]]
        if not any(sides):
            raise InputError("there are no examples: a topic needs relevant articles and other articles")
        if not all(sides):
            lacking = "other" if sides[0] else "relevant"
            raise InputError(f"the examples are of one class only: there are no {lacking} articles")
        analyses, labels = sides[0] + sides[1], np.repeat([True, False], list(map(len, sides)))
        given = {text: side is sentences[0] for side in sentences for each in side for text in each.sentences}
        of_sentences = [
            given.get(text, labels[at]) for at, each in enumerate(analyses) for text in each.sentences
        ]
        model = train(analyses, labels, method, np.array(of_sentences))
        if not (model.lexicon.z > 0).any():
            raise InputError("no word sets the relevant examples apart from the others")
        return cls(Keywords(()), model, keep(analyses, labels))

    @classmethod
    def from_keywords(cls, keywords: Iterable[str]) -> Self:
        """Words or phrases, matched untranslated in every language. One mention makes an article relevant."""
        wanted = Keywords([keywords] if isinstance(keywords, str) else keywords)
        if not wanted.written:
            raise InputError("a topic needs at least one keyword")
        return cls(wanted)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return cls(*topic_file.load(Path(path).expanduser()))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes one JSON file, which holds the text of the kept examples too."""
        topic_file.save(Path(path).expanduser(), self._keywords, self._model, self._kept, self.version)

    def score(self, articles: Articles) -> list[Relevance]:
        """Scores every article, even one in a language that the topic does not cover."""
        analyses = _analyses(articles)
        found: dict[Analysis, Relevance] = {}
        for start in range(0, len(analyses), _BATCH_SIZE):
            some = analyses[start : start + _BATCH_SIZE]
            known = [each for each in some if each.language in self.languages or not self.keywords]
            if self._model and known:
                found.update(zip(known, self._by_model(self._model, known), strict=True))
            # Keywords are matched in every language that the model has not learned.
            if rest := [each for each in some if each not in found]:
                found.update(zip(rest, self._keywords.assess(Batch(rest)), strict=True))
        return [found[each] for each in analyses]

    def _by_model(self, model: Model, analyses: list[Analysis]) -> Iterator[Relevance]:
        batch = Batch(analyses, positions=model.method.positions)
        mentions, counts = self._keywords.search(batch)
        for found, (keywords, _, vetoed) in zip(model.assess(batch, counts), mentions, strict=True):
            found.words.extend([each for each in keywords if found.relevant and each not in found.words])
            yield Relevance(0.0, 1, False) if vetoed else found

    def learn(self, articles: Articles) -> Self:
        """Self-learning on unlabelled articles. If it is refused, the result scores just as this topic."""
        from newsift.relevance.learning import UpdateRefused, learned

        analyses = [each for each in _analyses(articles) if self.covers(each.language)]
        try:
            model, kept = learned(self._keywords, self._model, self._kept, analyses)
        except UpdateRefused as refusal:
            same = copy(self)
            same.update = Update(False, f"The update was refused: {refusal}.")
            return same
        new = type(self)(self._keywords, model, kept, self.version + 1)
        before, after = (topic.related | topic.unrelated for topic in (self, new))
        added = tuple(word for word in after if word not in before)
        removed = tuple(word for word in before if word not in after)
        reason = (
            f"Learned from {len(analyses):,} articles: {len(added):,} words added, {len(removed):,} removed."
        )
        new.update = Update(True, reason, added, removed)
        return new

    def covers(self, language: str) -> bool:
        """Can it tell whether an article in this language is relevant? With keywords it always can."""
        return bool(self.keywords) or language in self.languages

    @property
    def related(self) -> dict[str, float]:
        """Words and their Z-scores, highest first."""
        return self._side(1)

    @property
    def unrelated(self) -> dict[str, float]:
        """Words and their Z-scores, lowest first."""
        return self._side(-1)

    def _side(self, sign: int) -> dict[str, float]:
        side = self._model.lexicon.side(sign) if self._model else {}
        return {word.written: word.z for word in side.values()}

    def __repr__(self) -> str:
        return f"<Topic version {self.version}: {', '.join(self.keywords or list(self.related)[:5])}>"


def _analyses(items: Articles) -> list[Analysis]:
    if isinstance(items, Article | Analysis | Mapping | str):
        items = [items]
    return [item if isinstance(item, Analysis) else Analysis(as_article(item)) for item in items]
