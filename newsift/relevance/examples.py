"""Labelled articles, and the lexicons that their Z-scores give."""

from dataclasses import replace

import numpy as np

from newsift.relevance.batch import Batch, Flags, Places, sums
from newsift.relevance.lexicon import TAGS, TRAINED, Lexicon
from newsift.relevance.method import Method
from newsift.relevance.tagging import tag_of, usual_form
from newsift.relevance.zscore import z_score
from newsift.text.terms import term_of
from newsift.text.words import split_words

_LEAST_Z = 0.5
# With fewer examples of a class than this, even a word seen once is worth having.
_FEW = 100


class Examples:
    """`sentence_labels` overrides the rule that a sentence has its article's label."""

    def __init__(self, batch: Batch, labels: Flags, sentence_labels: Flags | None = None) -> None:
        self.batch = batch
        self.labels = labels
        self.sentence_labels = labels[batch.article] if sentence_labels is None else sentence_labels
        terms, firsts, places = np.unique(batch.terms, return_index=True, return_inverse=True)
        # A word counts once in an article, so that one article's hobby-horse does not pass for the topic's.
        sightings = np.unique(
            (batch.article[batch.sentence] * len(terms) + places) * 2 + self.sentence_labels[batch.sentence]
        )
        self._in_topic = (sightings & 1).astype(bool)
        self._articles, self._words = np.divmod(sightings >> 1, max(len(terms), 1))
        blank, unnamed = np.zeros(len(terms)), np.full(len(terms), "", object)
        self._vocabulary = Lexicon(
            terms, unnamed, unnamed.copy(), blank, np.zeros(len(terms), np.intp),
            np.full(len(terms), TRAINED), blank, blank,
        )  # fmt: skip
        self._first_sentences = batch.sentence[firsts]
        self._written: dict[int, tuple[str, str]] = {}
        """A word for each term, and its language."""

    def lexicon(self, articles: Flags, method: Method) -> Lexicon:
        """The characteristic words of the marked articles, still without weights."""
        size, used = len(self._vocabulary), articles[self._articles]
        a, b = (sums(self._words, used & side, size) for side in (self._in_topic, ~self._in_topic))
        z = z_score(a, b, a.sum() - a, b.sum() - b)
        least = [1 if (articles & side).sum() < _FEW else 2 for side in (self.labels, ~self.labels)]
        related = (z >= _LEAST_Z) & (a + b >= least[0])
        unrelated = (z <= -_LEAST_Z) & (a + b >= least[1]) & method.unrelated
        chosen = replace(self._vocabulary, z=z)[related | unrelated].capped()
        rows = self._vocabulary.terms.searchsorted(chosen.terms)
        self._name(rows[self._vocabulary.words[rows] == ""])
        named = replace(self._vocabulary, z=z)[rows]
        return named[named.words != ""]

    def _name(self, rows: Places) -> None:
        """Terms are hashes, so each is looked up in the first sentence that holds it."""
        vocabulary = self._vocabulary
        for row, term in zip(rows.tolist(), vocabulary.terms[rows].tolist(), strict=True):
            if term not in self._written:
                self._read(self._first_sentences[row])
            if term in self._written:
                word, language = self._written[term]
                word = usual_form(word) if language in ("en", "zh") else word
                vocabulary.words[row], vocabulary.languages[row] = word, language
                vocabulary.tags[row] = TAGS.index(tag_of(word))

    def _read(self, sentence: int) -> None:
        language = self.batch.analyses[self.batch.article[sentence]].language
        for word in split_words(self.batch.text_of(sentence), language):
            if term := term_of(word, language):
                known, _ = self._written.get(term, ("", ""))
                if not known or (not word.islower(), len(word)) < (not known.islower(), len(known)):
                    self._written[term] = word, language
