"""A topic's keywords: words and phrases in any language, and the operators that combine them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from newsift.errors import InputError
from newsift.records import Relevance
from newsift.relevance.batch import Batch, Cells, Flags, Places, find
from newsift.relevance.model import Boundaries, relevances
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


class Keywords:
    def __init__(self, keywords: Iterable[str]) -> None:
        written = list(keywords)
        for keyword in written:
            if not isinstance(keyword, str):
                raise InputError(f"the keyword {keyword!r} holds no word")
        self.written = tuple(dict.fromkeys(" ".join(normalised(keyword).split()) for keyword in written))
        clauses = [(at, clause) for at, each in enumerate(self.written) for clause in clauses_of(each)]
        phrases = list(dict.fromkeys(phrase for _, each in clauses for phrase in each.wanted + each.unwanted))
        places = {phrase: at for at, phrase in enumerate(phrases)}
        self._phrases, self._phrase_count = Phrases(phrases), len(phrases)
        self._clauses = [
            (at, [places[each] for each in wanted], [places[each] for each in unwanted])
            for at, (wanted, unwanted) in clauses
        ]
        self._vetoes = [phrase for _, wanted, unwanted in self._clauses if not wanted for phrase in unwanted]
        if self._vetoes and not any(wanted for _, wanted, _ in self._clauses):
            raise InputError(
                f"the keyword {self.written[0]!r} has nothing to look for; to leave articles out and take"
                " all others, list the word in the channel's `exclude`, with no minus or NOT"
            )

    def __bool__(self) -> bool:
        return bool(self.written)

    def search(self, batch: Batch) -> tuple[Places, Places, Flags]:
        """The sentence and keyword of each mention that counts, and the articles that `-word` rules out."""
        sentences, phrases = self._phrases.mentions(batch)
        articles = batch.article[sentences]
        has = np.zeros((batch.size, self._phrase_count), bool)
        has[articles, phrases] = True
        vetoed = np.asarray(has[:, self._vetoes].any(1))
        mentioned = set(phrases.tolist())
        counted, keywords = [sentences[:0]], [sentences[:0]]
        for keyword, wanted, unwanted in self._clauses:
            if wanted and mentioned.issuperset(wanted):
                met = has[:, wanted].all(1) & ~has[:, unwanted].any(1) & ~vetoed
                counted.append(sentences[met[articles] & np.isin(phrases, wanted)])
                keywords.append(np.full(len(counted[-1]), keyword))
        return np.concatenate(counted), np.concatenate(keywords), vetoed

    def mentions(self, batch: Batch) -> tuple[Places, Places]:
        return self.search(batch)[:2]

    def sentences_in(self, batch: Batch) -> Flags:
        return np.bincount(self.mentions(batch)[0], minlength=batch.sentence_count) > 0

    def assess(self, batch: Batch) -> list[Relevance]:
        """A sentence is relevant if it holds a keyword."""
        sentences, keywords = self.mentions(batch)
        per_sentence = np.bincount(sentences, minlength=batch.sentence_count).astype(np.float64)
        share = batch.mean(per_sentence > 0)
        scores = np.where(share > 0, share.round(6).clip(_LEAST_SCORE, 1), 0)
        keys, counts = np.unique(batch.article[sentences] * len(self.written) + keywords, return_counts=True)
        words = Cells(*np.divmod(keys, len(self.written)), counts.astype(np.float64))
        return relevances(batch, scores, _BOUNDARIES, words, np.array(self.written, object), per_sentence)


class Phrases:
    def __init__(self, written: Sequence[str]) -> None:
        self._in = Memo[_InLanguage](lambda language: _InLanguage(written, language))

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
