"""Text cut into plain and marked runs. The templates add the markup."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from newsift.records import Article, FactChange
from newsift.stream.presentation.display import shortened
from newsift.text.words import stem

Runs = list[tuple[str, bool]]
"""Pieces of one paragraph, each with whether it is marked."""

PAGE_CHARACTERS = 40_000
_MOST_SENTENCES = 400
_LONGEST_CHANGE = 600
_SNIPPET = 240
_PARAGRAPH_BREAK = re.compile(r"\n(?:\r?\n|[ \t\u3000])")
_LINE_AFTER_SENTENCE = re.compile(r"(?<=[.!?\"”。！？」])\r?\n")
_WORD = re.compile(r"([\u4e00-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d_\u4e00-\u9fff]+(?:['’][a-z]{1,2}\b)?)")


def paragraphs(text: str, length: int = PAGE_CHARACTERS) -> list[str]:
    """With hard wrapping undone. Text beyond `length` gives way to an ellipsis."""
    if len(text := text.strip()) > length:
        space = text.rfind(" ", max(length - 30, 0), length)
        text = text[: space if space > 0 else length] + "…"
    blocks = _PARAGRAPH_BREAK.split(text)
    if len(blocks) == 1 and "\n" in text:
        blocks = _LINE_AFTER_SENTENCE.split(text)
    return [paragraph for block in blocks if (paragraph := " ".join(block.split()))]


def with_sentences(text: str, sentences: Sequence[str], length: int = PAGE_CHARACTERS) -> list[Runs]:
    """Paragraphs, with these sentences marked even where they run over a paragraph's end."""
    blocks = paragraphs(text, length)
    whole = " ".join(blocks)
    marked = bytearray(len(whole))
    for sentence in sentences[:_MOST_SENTENCES]:
        if (start := whole.find(sentence)) >= 0:
            marked[start : start + len(sentence)] = b"\1" * len(sentence)
    starts = accumulate((len(block) + 1 for block in blocks), initial=0)
    return [_runs(block, marked[at : at + len(block)]) for block, at in zip(blocks, starts, strict=False)]


def with_unshared_words(text: str, sources: Iterable[Article]) -> list[Runs]:
    """Paragraphs, with the words marked that none of the sources has."""
    known = {""}
    for source in sources:
        known |= _stems(f"{source.title} {source.text}"[: PAGE_CHARACTERS * 2])
    return [_with_stems(paragraph, _stems(paragraph) - known) for paragraph in paragraphs(text)]


def snippet(text: str, terms: Sequence[str]) -> Runs:
    """The passage round the first of the terms, with their words marked."""
    wanted = _stems(" ".join(terms)) - {""}
    text = " ".join(text[:PAGE_CHARACTERS].split())
    lowered = text.lower()
    starts = [at for term in [*terms, *wanted] if (at := lowered.find(term.lower())) >= 0]
    start = max(min(starts, default=0) - _SNIPPET // 4, 0)
    start = max(start, text.find(" ", start, start + 20) + 1) if start else 0
    return _with_stems("…" * bool(start) + shortened(text[start:], _SNIPPET), wanted)


def difference(change: FactChange) -> tuple[Runs, Runs]:
    """`was` and `now`, with the words marked that differ."""
    was, now = (_WORD.split(shortened(side, _LONGEST_CHANGE)) for side in (change.was, change.now))
    old: Runs = []
    new: Runs = []
    # Words are at the odd places, each followed by what separates it from the next.
    for tag, a, b, c, d in SequenceMatcher(None, was[1::2], now[1::2]).get_opcodes():
        for runs, pieces, start, end in ((old, was, a, b), (new, now, c, d)):
            if start < end:
                runs += [("".join(pieces[2 * start + 1 : 2 * end]), tag != "equal"), (pieces[2 * end], False)]
    return [(was[0], False), *old], [(now[0], False), *new]


def _stems(text: str) -> set[str]:
    return set(map(stem, set(_WORD.findall(text))))


def _with_stems(text: str, stems: set[str]) -> Runs:
    pieces = enumerate(_WORD.split(text))
    return _runs(text, b"".join(bytes([at % 2 and stem(each) in stems]) * len(each) for at, each in pieces))


def _runs(text: str, marked: bytes | bytearray) -> Runs:
    """`marked` has a 1 or a 0 for each character."""
    return [(text[run.start() : run.end()], run[0][0] == 1) for run in re.finditer(b"\1+|\0+", marked)]
