"""Sentences from text that may be hard-wrapped."""

import re

import sentencex

_PARAGRAPH_BREAK = re.compile(r"\n(?:[ \t\r\u3000]*\n|[ \t\u3000]{2,}|\t)\s*")
_WRAPPED_MID_SENTENCE = re.compile(r"[a-z,] ?\r?\n ?[a-z]|(?:[^\n]{16}[\u4e00-\u9fff]\r?\n){2}")
_LONGEST_WRAPPED_LINE = 130
# The splitter's time grows with the square of its input, so it gets bounded pieces.
_PIECE = re.compile(r".{1,8000}$|.{1,8000}(?:[.!?] |[。！？])|.{1,8000}")
# It also keeps a quotation of several Chinese sentences whole.
_CHINESE_SENTENCE = re.compile(r"[^。！？]+[。！？]*[”’」』）]*")
_CONTROLS = dict.fromkeys([*range(9), *range(14, 28), 127])


def split_sentences(text: str, language: str) -> list[str]:
    """Each sentence with its white space collapsed."""
    lines = text.splitlines()
    if (
        len(lines) > 1
        and max(map(len, lines)) <= _LONGEST_WRAPPED_LINE
        and _WRAPPED_MID_SENTENCE.search(text)
    ):
        lines = _PARAGRAPH_BREAK.split(text)
        if language == "zh":
            lines = ["".join(paragraph.splitlines()) for paragraph in lines]
    sentences: list[str] = []
    for line in lines:
        block = " ".join(line.split())
        if not block.isprintable():
            block = block.translate(_CONTROLS)
        if language == "zh":
            sentences += _CHINESE_SENTENCE.findall(block)
        else:
            for piece in _PIECE.findall(block) if len(block) > 8000 else [block]:
                sentences += sentencex.segment("en", piece)
    return [sentence for sentence in map(str.strip, sentences) if sentence]
