"""Words, and their stems."""

import re
import unicodedata

import Stemmer

from newsift.text.memo import Memo

HAN = re.compile(r"[\u4e00-\u9fff]")
_WORD = re.compile(r"(?:[A-Za-z]\.){2,}|\d+(?:[.,]\d+)*|[^\W\d_]+(?:['’][A-Za-z]{1,2}\b)?")
_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_LONGEST_STEMMED = 40

FUNCTION_WORDS = frozenset(
    """a an the this that these those some any each such another other both either
    i me my we us our you your he him his she her it its they them their itself himself herself themselves
    who whom whose which what when where why how there here
    am is are was were be been being have has had having do does did will would shall should can could
    may might must of in on at to for from by with as into onto about over under after before between
    through during
    against among amid around across within upon since until while toward towards per via near
    and or but if so than then because though although whether also too very just yet however not no nor
    mr mrs ms dr s t said says say saying according
    的 了 着 过 是 在 和 与 及 以及 或 也 都 就 而 并 且 但 但是 被 把 将 对 从 向 于 为 以 由 至
    到 之 其 该 此 这 那 这个 那个 这些 一个 等 中 上 下 后 时 已 已经 有 个 名 位
    他 她 它 他们 我 我们 你 所 还 又 则 因 因为 由于
    表示 称 说 据 据悉 进行 目前 其中 不 未 没有 吗 呢 啊 地 得 内 约 达 日 月 年""".split()
)
NUMBER_WORDS = {
    word: value
    for words, values in (
        ("zero one two three four five six seven eight nine ten", range(11)),
        ("eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(11, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10)),
    )
    for word, value in zip(words.split(), values, strict=True)
}

WIRE_SPELLINGS = {
    "mln": "million", "bln": "billion", "bn": "billion", "dlr": "dollar", "dlrs": "dollar", "cts": "cent",
    "pct": "percent", "qtr": "quarter", "qtly": "quarter", "mths": "month", "yr": "year", "shr": "share",
    "shrs": "share", "revs": "revenue", "avg": "average", "oper": "operating", "div": "dividend",
    "stg": "sterling", "govt": "government", "inc": "company", "corp": "company",
    "ltd": "company", "plc": "company",
}  # fmt: skip

_stemmer = Stemmer.Stemmer("english", 0)


def normalised(text: str) -> str:
    # An accent typed for an apostrophe would otherwise become a space.
    return unicodedata.normalize("NFKC", text.replace("´", "'"))


def split_words(text: str) -> list[str]:
    """The words and numbers of English or Chinese text, as written."""
    if text.isascii():
        return _WORD.findall(text)
    text = normalised(text)
    if not HAN.search(text):
        return _WORD.findall(text)
    return [word for piece in segment_chinese(text) for word in _WORD.findall(piece)]


def segment_chinese(text: str) -> list[str]:
    """Words and punctuation marks."""
    import rjieba  # loads a dictionary that English text never needs

    pieces: list[str] = rjieba.cut(text)
    return pieces


def _stem(word: str) -> str:
    if word in ("US", "U.S.", "U.S"):
        return "usa"
    word = word.lower().replace("’", "'")
    if word[0].isdigit():
        return word.replace(",", "")
    if word in NUMBER_WORDS:
        return str(NUMBER_WORDS[word])
    base = word.partition("'")[0].replace(".", "")
    if base in FUNCTION_WORDS or word.endswith("n't") or word == "cannot":
        return ""
    if not base.isascii():
        base = _ACCENTS.sub("", unicodedata.normalize("NFD", base))
    base = WIRE_SPELLINGS.get(base, base)
    if len(base) > 2 and base[-1] in "省市县区镇村乡州":
        return base[:-1]  # a place is named with and without its rank
    return str(_stemmer.stemWord(base)) if len(base) <= _LONGEST_STEMMED else base


stem = Memo(_stem).__getitem__
"""The form shared by a word's inflections; empty for a function word."""
