"""Text cut into words, and their stems."""

import json
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from itertools import accumulate, pairwise

import regex

from newsift.text.memo import by_language, flattened
from newsift.text.profile import may_start, phrases, profile
from newsift.text.spelling import folded, normalised, simplified
from newsift.text.vocabulary import Vocabulary, vocabulary

HAN = re.compile(r"[\u4e00-\u9fff]")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
_UNSPACED_BYTES = (0xE0, *range(0xE3, 0xEA))
_NUMBER = r"(?:[A-Za-z]\.){2,}|\d+(?:[.,]\d+)*"
_ASCII_WORD = re.compile(rf"{_NUMBER}|[A-Za-z]+(?:'[A-Za-z]{{1,2}}\b)?")
_LETTERS = r"\p{L}[\p{L}\p{M}]*"
_ENGLISH_WORD = regex.compile(rf"{_NUMBER}|{_LETTERS}(?:['’][A-Za-z]{{1,2}}\b)?")
# Katakana spell a foreign word. Persian has joiners inside words, and Hebrew has quotation marks.
_WORD = regex.compile(
    rf"{_NUMBER}|[\p{{Katakana}}ー]+|[\p{{L}}--\p{{Katakana}}]"
    r"""(?:[[\p{L}\p{M}]--\p{Katakana}]|(?:['’\u200c\u200d׳״]|(?<=\p{Hebrew})")(?=\p{L}))*""",
    regex.V1,
)
# A place is named with and without its rank, which alone tells the province 吉林省 from the city 吉林市.
_RANKED_PLACE = re.compile(r"(?<=[\u4e00-\u9fff]{2})(?=[省市县区镇村乡州]$)")


def split_words(text: str, language: str = "en") -> list[str]:
    """The words and numbers of a text, as written."""
    return flattened(map(_words_of_chunk(language), chunks(normalised(text, language), language)))


@by_language
def _words_of_chunk(chunk: str, language: str) -> tuple[str, ...]:
    return tuple(words_in(chunk, language))


def is_unspaced(text: str) -> bool:
    """Whether it has a script that is written without spaces."""
    # In UTF-8, their characters start with one of these bytes, and looking for a byte is far quicker.
    may_have = not text.isascii() and any(map(text.encode(errors="replace").__contains__, _UNSPACED_BYTES))
    return may_have and bool(_UNSPACED.search(text))


def chunks(text: str, language: str) -> list[str]:
    """Pieces that no word runs across. They still have their punctuation."""
    known = profile(language)
    text = text if known.decimal == "." else normalised(text, language)
    return _segmenter(known.segmenter or "jieba")(normalised(text)) if is_unspaced(text) else text.split()


def words_in(chunk: str, language: str) -> list[str]:
    if chunk.isalpha() and chunk.isascii():
        return [chunk]
    if language == "en" and chunk.isascii():
        return _ASCII_WORD.findall(chunk)
    pattern = _ENGLISH_WORD if language == "en" or profile(language).latin_as_english else _WORD
    return (_WORD if _UNSPACED.search(chunk) else pattern).findall(normalised(chunk))


def vocabulary_for(word: str, language: str) -> Vocabulary:
    """That of the text's language, unless the word's script shows it to be quoted from another."""
    if language == "en" and word.isascii():
        return vocabulary("en")
    known = profile(language)
    if HAN.match(word):
        return vocabulary(language if known.segmenter else "zh")
    return vocabulary("en" if known.latin_as_english and word[0] < "ɐ" else language)


def stem(word: str, language: str = "en") -> str:
    """The form shared by a word's inflections; empty for a function word."""
    return vocabulary_for(word, language).stem(word)


def negations_in(words: list[str], language: str) -> int:
    """How many there are. Many languages negate twice over, so an even number does not cancel out."""
    if not any(map(_may_negate(language), words)):
        return 0
    text = " ".join([folded(word, language) for word in words])
    return len(phrases(profile(language).negations).findall(text))


@by_language
def _may_negate(word: str, language: str) -> bool:
    return may_start(profile(language).negations, folded(word, language))


def segment_chinese(text: str) -> list[str]:
    """Words and punctuation marks."""
    import rjieba  # loads a dictionary that other languages never need

    pieces = [part for word in rjieba.cut(simplified(text)) for part in _RANKED_PLACE.split(word)]
    return [text[start:end] for start, end in pairwise(accumulate(map(len, pieces), initial=0))]


@cache
def _segmenter(name: str) -> Callable[[str], list[str]]:
    if name == "jieba":
        return segment_chinese
    import budoux

    parser = budoux.Parser(json.loads((files("budoux") / "models" / f"{name}.json").read_bytes()))
    # The models would cut numbers and Latin words too.
    apart = re.compile(r"([!-~À-ɏ]+)|\s+")
    return lambda text: [
        word
        for run in filter(None, apart.split(text))
        for word in (parser.parse(run) if _UNSPACED.search(run) else [run])
    ]
