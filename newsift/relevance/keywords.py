"""A topic's keywords: words and phrases in any language, and the operators that combine them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from newsift.errors import InputError
from newsift.records import Relevance
from newsift.relevance.batch import Batch, Places
from newsift.relevance.model import WORDS_SHOWN, Boundaries, relevances
from newsift.text.analysis import Analysis
from newsift.text.memo import Memo
from newsift.text.spelling import normalised, simplified
from newsift.text.terms import terms_of
from newsift.text.words import split_words, stem

# One mention is enough for level 3: with nothing else to go on, a doubtful article is delivered.
_LEAST_SCORE = 1e-6
_BOUNDARIES: Boundaries = (_LEAST_SCORE, _LEAST_SCORE, 0.2, 0.5)
_TOKEN = re.compile(r'-?"[^"]*"|\S+')
_LEFT_OUT = re.compile(r'-(?:"|[^\W\d])')
_OPERATORS = ("AND", "OR", "NOT")

_SYMBOL = re.compile(r"[!-&(-+/:-@\[-^`{-~]|^\.|^-|[€£¥]")
# Scripts in which a segmenter or a compound may bury a keyword in a longer word.
_RUN_TOGETHER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"
_RUNS_TOGETHER = re.compile(f"[{_RUN_TOGETHER}]")


class Clause(NamedTuple):
    """An article meets it if it has every wanted phrase and no unwanted one."""

    wanted: list[str]
    unwanted: list[str]


def clauses_of(keyword: str) -> list[Clause]:
    """Its alternatives. `AND` and `NOT` bind more tightly than `OR`."""
    clauses, pending, phrase_open = [Clause([], [])], "AND", False
    side = clauses[0].wanted
    tokens = _TOKEN.findall(keyword)
    for at, token in enumerate(tokens):
        if token in _OPERATORS:
            if at == len(tokens) - 1 or (pending == "NOT" if token == "NOT" else pending):
                raise InputError(f"in the keyword {keyword!r}, {token} needs a word on each side")
            if any(each[0] in "()" or each[-1] in "()" for each in tokens):
                raise InputError(f"the keyword {keyword!r} has brackets; list each alternative by itself")
            if token == "OR":
                clauses.append(Clause([], []))
            pending, phrase_open = token, False
            continue
        minus = bool(_LEFT_OUT.match(token))
        word = token[minus:].strip('"') if token.endswith('"') and token[minus] == '"' else token[minus:]
        if phrase_open and not minus:
            side[-1] += f" {word}"
        else:
            side = clauses[-1].unwanted if minus or pending == "NOT" else clauses[-1].wanted
            side.append(word)
        # "-olive oil" leaves out that phrase; in "oil -olive price" the minus takes one word.
        pending, phrase_open = "", not minus or at == 0
    phrases = [phrase for clause in clauses for phrase in clause.wanted + clause.unwanted]
    if not phrases or not all(any(map(str.isalnum, phrase)) for phrase in phrases):
        raise InputError(f"the keyword {keyword!r} holds no word")
    if len(clauses) > 1 and not all(clause.wanted for clause in clauses):
        raise InputError(f"in the keyword {keyword!r}, each side of OR needs a word to look for")
    return clauses


class Mentions(NamedTuple):
    """How often each keyword is mentioned in an article, and the sentence of each mention."""

    keywords: Counter[str]
    sentences: list[int]
    vetoed: bool
    """A `-word` of its own rules the article out."""


_NO_MENTIONS = Mentions(Counter(), [], False)


class Keywords:
    def __init__(self, keywords: Iterable[str]) -> None:
        written = list(keywords)
        if others := [each for each in written if not isinstance(each, str)]:
            raise InputError(f"the keyword {others[0]!r} holds no word")
        self.written = tuple(dict.fromkeys(" ".join(normalised(keyword).split()) for keyword in written))
        self._clauses = [(each, clause) for each in self.written for clause in clauses_of(each)]
        phrases = {phrase for _, each in self._clauses for phrase in each.wanted + each.unwanted}
        self._phrases = Memo[_Phrases](lambda language: _Phrases(phrases, language))
        self._vetoes = {phrase for _, each in self._clauses if not each.wanted for phrase in each.unwanted}
        if self._vetoes and not any(each.wanted for _, each in self._clauses):
            raise InputError(
                f"the keyword {self.written[0]!r} has nothing to look for; to leave articles out and take"
                " all others, list the word in the channel's `exclude`, with no minus or NOT"
            )

    def mentions(self, analysis: Analysis) -> Mentions:
        if not (self.written and (has := self._phrases[analysis.language].sentences_with(analysis))):
            return _NO_MENTIONS
        found = Mentions(Counter(), [], not self._vetoes.isdisjoint(has))
        for keyword, (wanted, unwanted) in () if found.vetoed else self._clauses:
            if has.keys() >= {*wanted} and has.keys().isdisjoint(unwanted):
                for phrase in {*wanted}:
                    found.keywords[keyword] += len(has[phrase])
                    found.sentences.extend(has[phrase])
        return found

    def search(self, batch: Batch) -> tuple[list[Mentions], Places]:
        """Each article's mentions, and how many each sentence has."""
        found = list(map(self.mentions, batch.analyses))
        sentences = [batch.starts[at] + own for at, each in enumerate(found) for own in each.sentences]
        return found, np.bincount(np.array(sentences, np.intp), minlength=batch.sentence_count)

    def assess(self, batch: Batch) -> list[Relevance]:
        """A sentence is relevant if it holds a keyword."""
        mentions, counts = self.search(batch)
        share = batch.mean(counts > 0)
        scores = np.where(share > 0, share.round(6).clip(_LEAST_SCORE, 1), 0)
        found = relevances(batch, scores, _BOUNDARIES, counts.astype(float))
        for relevance, each in zip(found, mentions, strict=True):
            relevance.words.extend(keyword for keyword, _ in each.keywords.most_common(WORDS_SHOWN))
        return found


class _Phrases:
    """As one language would inflect them."""

    def __init__(self, written: Iterable[str], language: str) -> None:
        self._opened_by: dict[int, list[tuple[str, list[int]]]] = defaultdict(list)
        self._literals: dict[str, re.Pattern[str]] = {}
        for phrase in written:
            if _survives_stemming(phrase, language):
                terms = terms_of(phrase, language)
                self._opened_by[terms[0]].append((phrase, terms))
            else:
                self._literals[phrase] = _literally(phrase)

    def sentences_with(self, analysis: Analysis) -> dict[str, list[int]]:
        found = defaultdict(list)
        for sentence, terms in enumerate(analysis.sentence_terms):
            for at, term in () if self._opened_by.keys().isdisjoint(terms) else enumerate(terms):
                for phrase, wanted in self._opened_by.get(term, ()):
                    if terms[at : at + len(wanted)] == wanted:
                        found[phrase].append(sentence)
        for sentence, text in enumerate(map(_plain, analysis.sentences) if self._literals else ()):
            for phrase, pattern in self._literals.items():
                if pattern.search(text):
                    found[phrase].append(sentence)
        return found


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
