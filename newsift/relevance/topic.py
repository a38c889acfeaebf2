"""`Topic`: one subject, and how relevant articles are to it."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from newsift.errors import InputError
from newsift.fields import as_article
from newsift.records import Article, Relevance
from newsift.relevance import loading, saving
from newsift.relevance.batch import Batch
from newsift.relevance.contents import Contents
from newsift.relevance.examples import Examples
from newsift.relevance.kept import keep
from newsift.relevance.keywords import Keywords
from newsift.relevance.method import Method
from newsift.relevance.update import Refusal, Update
from newsift.text.analysis import Analysis

Item = Article | Analysis | Mapping[str, Any] | str
"""An article, its fields, its text alone, or an analysis that several topics share."""
Items = Iterable[Item] | Item

_DEFAULT_METHOD = Method()


class Topic:
    """Make one with `train`, `from_keywords` or `load`. A topic never changes; `learn` returns another."""

    def __init__(self, contents: Contents, update: Update | None = None) -> None:
        self._contents = contents
        self.update = update
        """For a topic that `learn` returned: what changed, or why nothing did."""

    @classmethod
    def train(
        cls,
        relevant: Items = (),
        other: Items = (),
        *,
        relevant_sentences: Iterable[str] = (),
        other_sentences: Iterable[str] = (),
        method: Method = _DEFAULT_METHOD,
    ) -> Self:
        """A labelled sentence is an example of its own, and keeps its label inside any labelled article."""
        # scikit-learn takes a second to import, and scoring never needs it.
        from newsift.relevance.training import train

        sentences = [_analyses(relevant_sentences), _analyses(other_sentences)]
        sides = [_analyses(relevant) + sentences[0], _analyses(other) + sentences[1]]
        _check_examples(*sides)
        batch = Batch(sides[0] + sides[1], positions=method.positions)
        labels = np.arange(batch.size) < len(sides[0])
        sentence_labels = labels[batch.article]
        if given := {
            text: side is sentences[0] for side in sentences for each in side for text in each.sentences
        }:
            for at in range(batch.sentence_count):
                sentence_labels[at] = given.get(batch.text_of(at), sentence_labels[at])
        model = train(Examples(batch, labels, sentence_labels), method)
        if not (model.lexicon.z > 0).any():
            raise InputError("no word sets the relevant examples apart from the others")
        return cls(Contents(Keywords(()), model, keep(batch.analyses, labels)))

    @classmethod
    def from_keywords(cls, keywords: Iterable[str]) -> Self:
        """Words or phrases, matched untranslated in every language. One mention makes an article relevant."""
        wanted = Keywords([keywords] if isinstance(keywords, str) else keywords)
        if not wanted:
            raise InputError("a topic needs at least one keyword")
        return cls(Contents(wanted))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return cls(loading.load(Path(path).expanduser()))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes one JSON file, which holds the text of the kept examples too."""
        saving.save(self._contents, Path(path).expanduser())

    def score(self, articles: Items) -> list[Relevance]:
        """Scores every article, even one in a language that the topic does not cover."""
        return self._contents.assess(_analyses(articles))

    def learn(self, articles: Items) -> Self:
        """Self-learning on unlabelled articles. If it is refused, the result scores just as this topic."""
        from newsift.relevance.learning import learned

        analyses = [each for each in _analyses(articles) if self.covers(each.language)]
        try:
            if not analyses:
                named = f" in the topic's language ({', '.join(self.languages)})" if self.languages else ""
                raise Refusal(f"there is no article{named}")
            new = type(self)(learned(self._contents, analyses))
        except Refusal as refusal:
            return type(self)(self._contents, Update(False, f"The update was refused: {refusal}."))
        before, after = (topic.related | topic.unrelated for topic in (self, new))
        added = tuple(word for word in after if word not in before)
        removed = tuple(word for word in before if word not in after)
        reason = (
            f"Learned from {len(analyses):,} articles: {len(added):,} words added, {len(removed):,} removed."
        )
        new.update = Update(True, reason, added, removed)
        return new

    @property
    def version(self) -> int:
        """Starts at 1, and rises with each accepted update."""
        return self._contents.version

    @property
    def keywords(self) -> tuple[str, ...]:
        return self._contents.keywords.written

    @property
    def languages(self) -> tuple[str, ...]:
        """Those that it has been trained for."""
        return self._contents.languages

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
        if not self._contents.model:
            return {}
        side = self._contents.model.lexicon.side(sign)
        return dict(zip(side.words, side.z.tolist(), strict=True))

    def __repr__(self) -> str:
        return f"<Topic version {self.version}: {', '.join(self.keywords or list(self.related)[:5])}>"


def _analyses(items: Items) -> list[Analysis]:
    if isinstance(items, Article | Analysis | Mapping | str):
        items = [items]
    return [item if isinstance(item, Analysis) else Analysis(as_article(item)) for item in items]


def _check_examples(relevant: Sequence[Analysis], other: Sequence[Analysis]) -> None:
    if not relevant and not other:
        raise InputError("there are no examples: a topic needs relevant articles and other articles")
    if not relevant or not other:
        has, lacks = ("relevant", "other") if relevant else ("other", "relevant")
        raise InputError(f"the examples are of one class only: there are {has} articles but no {lacks} ones")
