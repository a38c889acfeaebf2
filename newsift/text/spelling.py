"""One form for characters and words that can be written in several ways."""

import gzip
import re
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from newsift.text.profile import profile

_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_MARKS = str.maketrans("٫٬٪", ".,%")
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3}){1,5}(?!\d)")


def normalised(text: str, language: str = "en") -> str:
    """With one form for each character, and no spaces inside numbers."""
    if not text.isascii():
        # An accent typed for an apostrophe would otherwise become a space.
        text = unicodedata.normalize("NFKC", text.replace("´", "'"))
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
        text = text.translate(_MARKS) if "٫" in text or "٬" in text or "٪" in text else text
    if profile(language).decimal != ".":
        text = _SPACED_THOUSANDS.sub(lambda number: number[0].replace(" ", ""), text)
    return text


def folded(word: str, language: str) -> str:
    """In lower case, and spelled as the language's frequency list spells it."""
    word = word.replace("’", "'")
    if language == "en" or not profile(language).word_data:
        return word.lower()
    if profile(language).segmenter == "jieba":
        return simplified(word.lower())
    from wordfreq.preprocess import preprocess_text  # slow to import, and English does without

    return str(preprocess_text(word, profile(language).spelling or language))  # type: ignore[arg-type]


def simplified(text: str) -> str:
    """Character for character, so that places in the text stay as they were."""
    return text.translate(_simplified_characters())


def wordfreq_table(name: str) -> Any:
    """One of wordfreq's data files. Importing the package would cost more than reading one."""
    spec = find_spec("wordfreq")
    assert spec and spec.origin
    packed = (Path(spec.origin).with_name("data") / f"{name}.msgpack.gz").read_bytes()
    return msgspec.msgpack.decode(gzip.decompress(packed))


def frequency_bands(language: str) -> list[list[str]]:
    """Its folded words. Those of band `n` have a frequency of 10 to the power of `-n / 100`."""
    return list(wordfreq_table(f"small_{language}")[1:]) if profile(language).word_data else []


@cache
def _simplified_characters() -> dict[int, str]:
    return dict(wordfreq_table("_chinese_mapping"))
