"""Sentences from text that may be hard-wrapped."""

import re

import sentencex

from newsift.text.profile import profile

_PARAGRAPH_BREAK = re.compile(r"\n(?:[ \t\r\u3000]*\n|[ \t\u3000]{2,}|\t)\s*")
_WRAPPED_MID_SENTENCE = re.compile(r"[a-z,] ?\r?\n ?[a-z]|(?:[^\n]{16}[\u4e00-\u9fff]\r?\n){2}")
_LONGEST_WRAPPED_LINE = 130
# The splitter's time grows with the square of its input, so it gets bounded pieces.
_PIECE = re.compile(r".{1,8000}$|.{1,8000}(?:[.!?] |[。！？])|.{1,8000}")
# It also keeps a quotation of several Chinese sentences whole.
_CHINESE_SENTENCE = re.compile(r"[^。！？]+[。！？]*[”’」』）]*")
_ONE_SENTENCE = re.compile(r"[\w ,'’‘“”\"()$£%:;/&–—-]{1,8000}[.?!]?")
_INITIAL = re.compile(r"(?:^|\s)[A-ZА-Я]\.$")
_CONTROLS = dict.fromkeys([*range(9), *range(14, 28), 127])


def split_sentences(text: str, language: str) -> list[str]:
    """Each sentence with its white space collapsed."""
    lines = text.splitlines()
    is_narrow = len(lines) > 1 and max(map(len, lines)) <= _LONGEST_WRAPPED_LINE
    if is_narrow and _WRAPPED_MID_SENTENCE.search(text):
        lines = _PARAGRAPH_BREAK.split(text)
        if profile(language).segmenter:
            lines = ["".join(paragraph.splitlines()) for paragraph in lines]
    sentences: list[str] = []
    for line in lines:
        block = line.strip()
        if "  " in block or not block.isprintable():
            block = " ".join(block.split())
            block = block if block.isprintable() else block.translate(_CONTROLS)
        if language == "zh":
            sentences += _CHINESE_SENTENCE.findall(block)
        elif language == "en" and _ONE_SENTENCE.fullmatch(block):  # as most teasers are
            sentences.append(block)
        elif block:
            for piece in _PIECE.findall(block) if len(block) > 8000 else [block]:
                found = sentencex.segment(language, piece)
                sentences += found if language == "en" else _rejoined(found)
    return [sentence for sentence in map(str.strip, sentences) if sentence]


def _rejoined(pieces: list[str]) -> list[str]:
    """Outside English the splitter knows few abbreviations, and cuts "5 tys. osób" and "M. Orr" in two."""
    sentences: list[str] = []
    for piece in filter(None, pieces):
        last = sentences[-1].rstrip() if sentences else ""
        if last.endswith(".") and (piece[0].islower() or _INITIAL.search(last[-3:])):
            sentences[-1] += piece
        else:
            sentences.append(piece)
    return sentences
