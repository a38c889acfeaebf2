"""Reads a topic file, which a person may have edited."""

import codecs
import re
from pathlib import Path

import msgspec
import numpy as np

from newsift.errors import ModelError
from newsift.relevance.contents import Contents
from newsift.relevance.features import PATTERNS
from newsift.relevance.keywords import Keywords
from newsift.relevance.lexicon import EDITED, ORIGINS, TAGS, Lexicon
from newsift.relevance.model import Model, Offsets, Pairs
from newsift.relevance.schema import FORMAT, Header, SavedModel, SavedTopic, Word
from newsift.text.terms import term_of_stem, terms_of
from newsift.text.words import stem

# A word added without numbers gets the median of this many of the strongest on its side.
_STRONGEST = 20
_LEAST_ADDED = 1.0


def load(path: Path) -> Contents:
    try:
        written = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise ModelError(f"{path}: the topic cannot be read: {error.strerror}") from error
    try:
        if (found := msgspec.json.decode(written, type=Header).format) > FORMAT:
            raise ModelError(f"{path}: the topic has format {found}, and this newsift reads up to {FORMAT}")
        return _contents(msgspec.json.decode(written, type=SavedTopic))
    except (msgspec.DecodeError, ValueError) as error:
        cause = re.sub(r"\(byte (\d+)\)", lambda at: f"(line {_line(written, int(at[1]))})", str(error))
        raise ModelError(f"{path}: the topic file is damaged: {cause}") from error


def _line(written: bytes, offset: int) -> int:
    return written.count(b"\n", 0, offset) + 1


def _contents(saved: SavedTopic) -> Contents:
    if not (saved.keywords or saved.model):
        raise ValueError("it has neither keywords nor a model")
    model = _model(saved.model) if saved.model else None
    return Contents(Keywords(saved.keywords), model, tuple(saved.examples), saved.version)


def _model(saved: SavedModel) -> Model:
    if list(saved.boundaries) != sorted(saved.boundaries):
        raise ValueError("`boundaries` must rise from level 2 to level 5")
    if strange := saved.patterns.keys() - PATTERNS:
        raise ValueError(f"there is no pattern named {min(strange)!r}")
    lexicon = _lexicon(saved)
    if malformed := [pair for pair in saved.pairs if len(pair.split()) != 2]:
        raise ValueError(f"the pair {malformed[0]!r} is not two words")
    terms = np.array([_term(word) for pair in saved.pairs for word in pair.split()], np.int64).reshape(-1, 2)
    # A word that has been deleted takes its pairs with it.
    usable = np.isin(terms, lexicon.terms).all(1)
    return Model(
        saved.method,
        lexicon,
        Pairs.of(terms[usable, 0], terms[usable, 1], np.array(list(saved.pairs.values()))[usable]),
        np.array([saved.patterns.get(name, 0.0) for name in PATTERNS]),
        Offsets(*msgspec.structs.astuple(saved.offsets)),
        saved.boundaries,
        tuple(saved.languages),
        saved.evidence,
    )


def _lexicon(saved: SavedModel) -> Lexicon:
    both = _side(saved.related, 1).joined(_side(saved.unrelated, -1))
    # Of two forms of one word, the one that a person added wins.
    both = both[np.lexsort((both.origins != EDITED, both.terms))]
    repeats = np.flatnonzero(np.diff(both.terms) == 0) + 1
    for at in repeats:
        if both.origins[at] == EDITED and both.z[at] * both.z[at - 1] < 0:
            raise ValueError(f"the word {both.words[at]!r} has been added to both lexicons")
    return both[np.delete(np.arange(len(both)), repeats)]


def _side(words: dict[str, Word], sign: int) -> Lexicon:
    numbers = np.array([(each.z, each.article, each.sentence) for each in words.values()], float).reshape(
        -1, 3
    )
    origins = np.array([ORIGINS.index(each.origin) for each in words.values()], np.intp)
    # A line moved from the other lexicon still has that side's numbers.
    moved = numbers[:, 0] * sign <= 0
    numbers[moved], origins[moved] = np.nan, EDITED
    complete = numbers[~np.isnan(numbers).any(1)] * sign
    usual = np.median(np.sort(complete, 0)[-_STRONGEST:], 0) if len(complete) else _LEAST_ADDED
    numbers = np.where(np.isnan(numbers), sign * np.maximum(usual, _LEAST_ADDED), numbers)
    for word, each in words.items():
        if each.z is None and len(terms_of(word)) != 1:
            raise ValueError(f"{word!r} is not a single content word; a phrase can go in `keywords`")
    return Lexicon(
        np.array([_term(word) for word in words], np.int64),
        np.array(list(words), object),
        numbers[:, 0],
        np.array([TAGS.index(each.pos) for each in words.values()], np.intp),
        origins,
        numbers[:, 1],
        numbers[:, 2],
    )


def _term(word: str) -> int:
    if not (word_stem := word.strip() and stem(word.strip())):
        raise ValueError(f"{word!r} is not a content word")
    return term_of_stem(word_stem)
