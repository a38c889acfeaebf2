"""Finds words and phrases, untranslated, in articles of any language."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from newsift.relevance.batch import Batch, Flags, Places, find
from newsift.text.memo import Memo
from newsift.text.spelling import normalised, simplified
from newsift.text.terms import terms_of
from newsift.text.words import split_words, stem

_SYMBOL = re.compile(r"[!-&(-+/:-@\[-^`{-~]|^\.|^-|[€£¥]")
# Scripts in which a segmenter or a compound may bury a keyword in a longer word.
_RUN_TOGETHER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"
_RUNS_TOGETHER = re.compile(f"[{_RUN_TOGETHER}]")


class Phrases:
    def __init__(self, written: Sequence[str]) -> None:
        self._in = Memo[str, _InLanguage](lambda language: _InLanguage(written, language))

    def mentions(self, batch: Batch) -> tuple[Places, Places]:
        """The sentence and the phrase of each mention."""
        languages = np.array([each.language for each in batch.analyses])[batch.article]
        found = [
            mention
            for language in dict.fromkeys(each.language for each in batch.analyses)
            for mention in self._in[language].mentions(batch, languages == language)
        ]
        sentences, phrases = np.array(found, np.intp).reshape(-1, 2).T
        return sentences, phrases


class _InLanguage:
    """The phrases as one language would inflect them."""

    def __init__(self, written: Sequence[str], language: str) -> None:
        self._stemmed: dict[int, list[int]] = {}
        self._literals: dict[int, re.Pattern[str]] = {}
        for at, phrase in enumerate(written):
            if _survives_stemming(phrase, language):
                self._stemmed[at] = terms_of(phrase, language)
            else:
                self._literals[at] = _literally(phrase)
        self._openers = np.unique(np.array([terms[0] for terms in self._stemmed.values()], np.int64))

    def mentions(self, batch: Batch, sentences: Flags) -> Iterator[tuple[int, int]]:
        candidates, _ = find(self._openers, batch.terms)
        candidates = candidates[sentences[batch.sentence[candidates]]]
        for phrase, terms in self._stemmed.items():
            starts = candidates[candidates + len(terms) <= len(batch.terms)]
            for step, term in enumerate(terms):
                at = starts + step
                starts = starts[(batch.terms[at] == term) & (batch.sentence[at] == batch.sentence[starts])]
            yield from ((sentence, phrase) for sentence in batch.sentence[starts].tolist())
        for sentence in np.flatnonzero(sentences).tolist() if self._literals else ():
            text = _plain(batch.text_of(sentence))
            yield from ((sentence, at) for at, pattern in self._literals.items() if pattern.search(text))


def _plain(text: str) -> str:
    return text if text.isascii() else simplified(normalised(text))


def _survives_stemming(phrase: str, language: str) -> bool:
    """Not "WHO", "vitamin A" or "C++"."""
    if _RUNS_TOGETHER.search(phrase) or _SYMBOL.search(phrase):
        return False
    words = split_words(phrase, language)
    # Initials that spell a function word in English are initials in every language.
    return bool(words) and all(stem(word, language) and stem(word) for word in (words[0], words[-1]))


def _literally(phrase: str) -> re.Pattern[str]:
    pattern = r"[\s-]*".join(map(re.escape, _plain(phrase).split()))
    letter = rf"[^\W_{_RUN_TOGETHER}]"
    if not _RUNS_TOGETHER.match(phrase[0]):
        pattern = rf"(?<!{letter}){pattern}"
    if not _RUNS_TOGETHER.match(phrase[-1]):
        pattern = rf"{pattern}(?!{letter})"
    # Only its capitals tell "WHO" from "who".
    return re.compile(pattern, re.IGNORECASE if terms_of(phrase) or phrase.islower() else 0)
