"""A topic as one JSON file, with a line for each word, which a person may edit."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from newsift.disk import replace_file
from newsift.errors import InputError, ModelError
from newsift.records import Article
from newsift.relevance.batch import Flags
from newsift.relevance.features import PATTERNS, Method
from newsift.relevance.keywords import Keywords
from newsift.relevance.lexicon import Lexicon, Origin, Tag, Word
from newsift.relevance.model import Model, Offsets, Weight
from newsift.text.analysis import Analysis
from newsift.text.language import UNKNOWN, language_of
from newsift.text.profile import usual_code
from newsift.text.terms import term_of
from newsift.text.words import split_words, stem

_MOST_OF_A_CLASS = 150
_MOST_CHARACTERS = 4000

FORMAT = 2
"""In format 1, keywords had no operators, and every word counted in all of the model's languages."""

Share = Annotated[float, msgspec.Meta(gt=0, le=1)]

# A word added without numbers gets the median of this many of the strongest on its side.
_STRONGEST_WORDS = 20
_LEAST_ADDED = 1.0

# Only a word's fields are indented this deeply, and JSON has no line break inside a string.
_BREAKS_IN_A_WORD = re.compile(rb"(?<=,)\n {7}|\n {8}|\n {6}(?=})")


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


class SavedWord(Strict):
    """A word that a person adds may leave everything out."""

    z: Weight | None = None
    pos: Tag = "noun"
    article: Weight | None = None
    sentence: Weight | None = None
    origin: Origin = "edited"


class SavedModel(Strict):
    languages: Annotated[list[str], msgspec.Meta(min_length=1)]
    boundaries: tuple[Share, Share, Share, Share]
    method: Method
    evidence: Annotated[float, msgspec.Meta(gt=0)]
    offsets: Offsets
    related: dict[str, SavedWord]
    unrelated: dict[str, SavedWord]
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
        model = _model(saved.model, found) if saved.model else None
        return _keywords(saved), model, saved.examples, saved.version
    except (ValueError, RecursionError) as error:
        cause = re.sub(r"\(byte (\d+)\)", lambda at: f"(line {_line(written, int(at[1]))})", str(error))
        raise ModelError(f"{path}: the topic file is damaged: {cause}") from error


def _line(written: bytes, offset: int) -> int:
    return written.count(b"\n", 0, offset) + 1


def _keywords(saved: SavedTopic) -> Keywords:
    try:
        return Keywords(saved.keywords)
    except InputError:
        if saved.format > 1:
            raise
        return Keywords(f'"{keyword}"' for keyword in saved.keywords)


def _model(saved: SavedModel, file_format: int) -> Model:
    if list(saved.boundaries) != sorted(saved.boundaries):
        raise ValueError("`boundaries` must rise from level 2 to level 5")
    if strange := saved.patterns.keys() - PATTERNS:
        raise ValueError(f"there is no pattern named {min(strange)!r}")
    if malformed := [pair for pair in saved.pairs if len(pair.split()) != 2]:
        raise ValueError(f"the pair {malformed[0]!r} is not two words")
    languages, unmarked = saved.languages, saved.languages[:1]
    if file_format == 1:
        told = (language_of(" ".join(saved.related)) if each == UNKNOWN else each for each in languages)
        languages = unmarked = list(dict.fromkeys(map(usual_code, told)))
        # It knew only the function words of English and Chinese. A person's mistake stays, to be reported.
        saved.related, saved.unrelated = (
            {key: line for key, line in side.items() if _readings(key, unmarked) or line.origin == "edited"}
            for side in (saved.related, saved.unrelated)
        )
    words, pairs = dict[int, Word](), defaultdict[tuple[int, int], float](float)
    for term, word in [*_side(saved.related, 1, unmarked), *_side(saved.unrelated, -1, unmarked)]:
        first = words.setdefault(term, word)
        if word.origin == first.origin == "edited" and word.z * first.z < 0:
            raise ValueError(f"the word {word.written!r} has been added to both lexicons")
        # Of two forms of one word, the one that a person added wins.
        words[term] = word if word.origin == "edited" != first.origin else first
    for pair, weight in saved.pairs.items():
        for one, other in product(*(_readings(key, unmarked) for key in pair.split())):
            if one in words and other in words:  # a word that has been deleted takes its pairs with it
                pairs[one, other] += weight
    patterns = np.array([saved.patterns.get(name, 0.0) for name in PATTERNS])
    calibration = saved.offsets, saved.boundaries, tuple(languages), saved.evidence
    return Model(saved.method, Lexicon(words), pairs, patterns, *calibration)


def _side(lines: dict[str, SavedWord], sign: int, unmarked: list[str]) -> Iterator[tuple[int, Word]]:
    given = [(each.z, each.article, each.sentence) for each in lines.values()]
    numbers = np.array(given, float).reshape(-1, 3)
    # A line moved from the other lexicon still has that side's numbers.
    moved = numbers[:, 0] * sign <= 0
    numbers[moved] = np.nan
    complete = numbers[~np.isnan(numbers).any(1)] * sign
    usual = np.median(np.sort(complete, 0)[-_STRONGEST_WORDS:], 0) if len(complete) else _LEAST_ADDED
    numbers = np.where(np.isnan(numbers), sign * np.maximum(usual, _LEAST_ADDED), numbers)
    for (key, line), own, edited in zip(lines.items(), numbers.tolist(), moved, strict=True):
        readings, (z, article, sentence) = _readings(key, unmarked), own
        if not readings or (line.z is None and not all(_is_one_word(*each) for each in readings.values())):
            raise ValueError(f"{key!r} is not a single content word; a phrase can go in `keywords`")
        for term, each in readings.items():
            yield term, Word(*each, line.pos, z, article, sentence, "edited" if edited else line.origin)


def _readings(key: str, unmarked: list[str]) -> dict[int, tuple[str, str]]:
    """The word and its language, by term. Without a mark such as `@de`, it is in each `unmarked` language."""
    word, _, mark = key.strip().partition("@")
    languages = [mark] if mark else reversed(unmarked)
    return {term: (word, each) for each in languages if word and (term := term_of(word, each))}


def _is_one_word(word: str, language: str) -> bool:
    """The rank of a Chinese place is cut off as a word of its own, but leaves the stem as it is."""
    parts = split_words(word, language)
    return len(parts) == 1 or (len(parts) == 2 and stem(parts[0], language) == stem(word, language))


def save(path: Path, keywords: Keywords, model: Model | None, kept: Sequence[Kept], version: int) -> None:
    saved = SavedTopic(FORMAT, version, list(keywords.written), _saved(model) if model else None, list(kept))
    text = _BREAKS_IN_A_WORD.sub(b"", msgspec.json.format(msgspec.json.encode(saved)))
    try:
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, text + b"\n")
    except OSError as error:
        raise ModelError(f"{path}: the topic cannot be written: {error.strerror}") from error


def _saved(model: Model) -> SavedModel:
    def key(term: int) -> str:
        word, language, *_ = model.lexicon.words[term]
        return word if term_of(word, model.languages[0]) == term else f"{word}@{language}"

    related, unrelated = (
        {key(term): SavedWord(w.z, w.pos, w.article, w.sentence, w.origin) for term, w in side.items()}
        for side in map(model.lexicon.side, (1, -1))
    )
    ranked = sorted(model.pairs.items(), key=lambda item: -item[1])
    pairs = {" ".join(map(key, pair)): weight for pair, weight in ranked}
    patterns = dict(zip(PATTERNS, model.patterns.tolist(), strict=True))
    calibration = list(model.languages), model.boundaries, model.method, model.evidence, model.offsets
    return SavedModel(*calibration, related, unrelated, pairs, patterns)
