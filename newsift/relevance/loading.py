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
from newsift.relevance.upgrade import from_format_1
from newsift.text.terms import term_of
from newsift.text.words import split_words, stem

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
        saved = msgspec.json.decode(written, type=SavedTopic)
        return _contents(from_format_1(saved) if found == 1 else saved)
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
    terms = np.array(
        [_read(word, saved.languages[0])[0] for pair in saved.pairs for word in pair.split()], np.int64
    ).reshape(-1, 2)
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
    both = _side(saved.related, 1, saved.languages[0]).joined(_side(saved.unrelated, -1, saved.languages[0]))
    # Of two forms of one word, the one that a person added wins.
    both = both[np.lexsort((both.origins != EDITED, both.terms))]
    repeats = np.flatnonzero(np.diff(both.terms) == 0) + 1
    for at in repeats:
        if both.origins[at] == EDITED and both.z[at] * both.z[at - 1] < 0:
            raise ValueError(f"the word {both.words[at]!r} has been added to both lexicons")
    return both[np.delete(np.arange(len(both)), repeats)]


def _side(words: dict[str, Word], sign: int, language: str) -> Lexicon:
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
    read = [_read(key, language) for key in words]
    for (_, word, own), each in zip(read, words.values(), strict=True):
        if each.z is None and not _is_one_word(word, own):
            raise ValueError(f"{word!r} is not a single content word; a phrase can go in `keywords`")
    return Lexicon(
        np.array([term for term, _, _ in read], np.int64),
        np.array([word for _, word, _ in read], object),
        np.array([own for _, _, own in read], object),
        numbers[:, 0],
        np.array([TAGS.index(each.pos) for each in words.values()], np.intp),
        origins,
        numbers[:, 1],
        numbers[:, 2],
    )


def _read(key: str, language: str) -> tuple[int, str, str]:
    """Its term, its word and its language."""
    word, _, own = key.strip().partition("@")
    if not (term := word and term_of(word, own or language)):
        raise ValueError(f"{key!r} is not a single content word; a phrase can go in `keywords`")
    return term, word, own or language


def _is_one_word(word: str, language: str) -> bool:
    """The rank of a Chinese place is cut off as a word of its own, but leaves the stem as it is."""
    parts = split_words(word, language)
    return len(parts) == 1 or (len(parts) == 2 and stem(parts[0], language) == stem(word, language))
