"""A topic as one JSON file, with a line for each word, which a person may edit."""

import codecs
import json
import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.structs import replace

from newsift.disk import replace_file
from newsift.errors import InputError, ModelError
from newsift.records import Article
from newsift.relevance.batch import Flags
from newsift.relevance.features import PATTERNS, Method
from newsift.relevance.keywords import Keywords
from newsift.relevance.lexicon import EDITED, ORIGINS, TAGS, Lexicon, Origin, Tag
from newsift.relevance.model import Model, Offsets, Pairs
from newsift.text.analysis import Analysis
from newsift.text.language import UNKNOWN, language_of
from newsift.text.profile import usual_code
from newsift.text.terms import term_of
from newsift.text.words import split_words, stem

_MOST_OF_A_CLASS = 150
_MOST_CHARACTERS = 4000

FORMAT = 2
"""Format 1 read every word as English or Chinese. Now it is in the first language, or is `word@de`."""

Weight = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Share = Annotated[float, msgspec.Meta(gt=0, le=1)]

# A word added without numbers gets the median of this many of the strongest on its side.
_STRONGEST_WORDS = 20
_LEAST_ADDED = 1.0

_SPREAD_OUT = {"file", "model", "related", "unrelated", "pairs", "patterns", "examples"}


class Strict(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Kept(Strict):
    """An example that a topic keeps, to test its updates on."""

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


class Word(Strict):
    """A word that a person adds may leave everything out."""

    z: Weight | None = None
    pos: Tag = "noun"
    article: Weight | None = None
    sentence: Weight | None = None
    origin: Origin = "edited"


class SavedOffsets(Strict):
    sentence: Weight
    article: Weight
    brevity: Weight
    sentences_in_article: Weight


class SavedModel(Strict):
    languages: Annotated[list[str], msgspec.Meta(min_length=1)]
    boundaries: tuple[Share, Share, Share, Share]
    method: Method
    evidence: Annotated[float, msgspec.Meta(gt=0)]
    offsets: SavedOffsets
    related: dict[str, Word]
    unrelated: dict[str, Word]
    pairs: dict[str, Weight]
    patterns: dict[str, Weight]


class Header(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]


class SavedTopic(Strict):
    format: int
    version: Annotated[int, msgspec.Meta(ge=1)] = 1
    keywords: list[str] = msgspec.field(default_factory=list)
    model: SavedModel | None = None
    examples: list[Kept] = msgspec.field(default_factory=list)

    def __post_init__(self) -> None:
        if not (self.keywords or self.model):
            raise ValueError("it has neither keywords nor a model")


def load(path: Path) -> tuple[Keywords, Model | None, Sequence[Kept], int]:
    try:
        written = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise ModelError(f"{path}: the topic cannot be read: {error.strerror}") from error
    try:
        if (found := msgspec.json.decode(written, type=Header).format) > FORMAT:
            raise ModelError(f"{path}: the topic has format {found}, and this newsift reads up to {FORMAT}")
        saved = msgspec.json.decode(written, type=SavedTopic)
        saved = _from_format_1(saved) if found == 1 else saved
        return (
            Keywords(saved.keywords),
            _model(saved.model) if saved.model else None,
            saved.examples,
            saved.version,
        )
    except (ValueError, RecursionError) as error:
        cause = re.sub(r"\(byte (\d+)\)", lambda at: f"(line {_line(written, int(at[1]))})", str(error))
        raise ModelError(f"{path}: the topic file is damaged: {cause}") from error


def _line(written: bytes, offset: int) -> int:
    return written.count(b"\n", 0, offset) + 1


def _model(saved: SavedModel) -> Model:
    if list(saved.boundaries) != sorted(saved.boundaries):
        raise ValueError("`boundaries` must rise from level 2 to level 5")
    if strange := saved.patterns.keys() - PATTERNS:
        raise ValueError(f"there is no pattern named {min(strange)!r}")
    lexicon = _lexicon(saved)
    if malformed := [pair for pair in saved.pairs if len(pair.split()) != 2]:
        raise ValueError(f"the pair {malformed[0]!r} is not two words")
    terms = np.array(
        [_read_word(word, saved.languages[0])[0] for pair in saved.pairs for word in pair.split()], np.int64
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
    usual = np.median(np.sort(complete, 0)[-_STRONGEST_WORDS:], 0) if len(complete) else _LEAST_ADDED
    numbers = np.where(np.isnan(numbers), sign * np.maximum(usual, _LEAST_ADDED), numbers)
    read = [_read_word(key, language) for key in words]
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


def _read_word(key: str, language: str) -> tuple[int, str, str]:
    """Its term, its word and its language."""
    word, _, own = key.strip().partition("@")
    if not (term := word and term_of(word, own or language)):
        raise ValueError(f"{key!r} is not a single content word; a phrase can go in `keywords`")
    return term, word, own or language


def _is_one_word(word: str, language: str) -> bool:
    """The rank of a Chinese place is cut off as a word of its own, but leaves the stem as it is."""
    parts = split_words(word, language)
    return len(parts) == 1 or (len(parts) == 2 and stem(parts[0], language) == stem(word, language))


def save(path: Path, keywords: Keywords, model: Model | None, kept: Sequence[Kept], version: int) -> None:
    saved = SavedTopic(FORMAT, version, list(keywords.written), _saved(model) if model else None, list(kept))
    try:
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, f"{_laid_out(msgspec.to_builtins(saved), 'file')}\n".encode())
    except OSError as error:
        raise ModelError(f"{path}: the topic cannot be written: {error.strerror}") from error


def _saved(model: Model) -> SavedModel:
    lexicon = model.lexicon
    names = {
        term: word if term_of(word, model.languages[0]) == term else f"{word}@{language}"
        for term, word, language in zip(lexicon.terms.tolist(), lexicon.words, lexicon.languages, strict=True)
    }
    pairs = zip(
        model.pairs.weights.tolist(), model.pairs.first.tolist(), model.pairs.second.tolist(), strict=True
    )
    return SavedModel(
        list(model.languages),
        model.boundaries,
        model.method,
        model.evidence,
        SavedOffsets(*model.offsets),
        _words(lexicon.side(1), names),
        _words(lexicon.side(-1), names),
        {f"{names[first]} {names[second]}": weight for weight, first, second in sorted(pairs, reverse=True)},
        dict(zip(PATTERNS, model.patterns.tolist(), strict=True)),
    )


def _words(side: Lexicon, names: dict[int, str]) -> dict[str, Word]:
    columns = (side.terms, side.z, side.tags, side.article_weights, side.sentence_weights, side.origins)
    return {
        names[term]: Word(z, TAGS[tag], article, sentence, ORIGINS[origin])
        for term, z, tag, article, sentence, origin in zip(*(each.tolist() for each in columns), strict=True)
    }


def _laid_out(value: Any, name: str) -> str:
    """Only the file's own sections are spread over lines, never a word that has the name of one."""
    if name not in _SPREAD_OUT or not value:
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        lines = [_laid_out(each, "") for each in value]
    else:
        lines = [
            f"{_laid_out(key, '')}: {_laid_out(each, key if name in ('file', 'model') else '')}"
            for key, each in value.items()
        ]
    body = ",\n".join(lines).replace("\n", "\n  ")
    return f"[\n  {body}\n]" if isinstance(value, list) else f"{{\n  {body}\n}}"


def _from_format_1(saved: SavedTopic) -> SavedTopic:
    """It read every word as English or Chinese, and had no operators in keywords."""
    try:
        Keywords(saved.keywords)
    except InputError:
        saved = replace(saved, keywords=[f'"{keyword}"' for keyword in saved.keywords])
    return replace(saved, model=saved.model and _upgraded_model(saved.model))


def _upgraded_model(model: SavedModel) -> SavedModel:
    """Each word counts in all of the model's languages, as it did, unless it is a function word there."""
    told = (language_of(" ".join(model.related)) if each == UNKNOWN else each for each in model.languages)
    languages = list(dict.fromkeys(map(usual_code, told)))

    def keys(word: str) -> list[str]:
        terms = {term_of(word, each): each for each in reversed(languages)} if word.strip() else {}
        return [f"{word}@{language}" for term, language in terms.items() if term]

    def side(words: dict[str, Word]) -> dict[str, Word]:
        # A person's mistake stays, to be reported.
        return {
            key: each
            for word, each in words.items()
            for key in keys(word) or [word] * (each.origin == "edited")
        }

    pairs = {
        " ".join(words): weight
        for pair, weight in model.pairs.items()
        for words in product(*map(keys, pair.split()))
    }
    return replace(
        model, languages=languages, related=side(model.related), unrelated=side(model.unrelated), pairs=pairs
    )
