"""Asks the cross-encoder about the few passages that carry an article's news."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from newsift.classifier.alignment import Alignment, Line
from newsift.classifier.comparison import Report, Source
from newsift.classifier.passages import opening_pair, sentence_pair
from newsift.encoder.pairs import Pair
from newsift.encoder.pending import Steps, awaited
from newsift.encoder.reader import LANGUAGES, Answer, Reader
from newsift.text.figures import figures_in
from newsift.text.terms import Floats

COLUMNS = 11
_MOST_OPENINGS = 3
_MOST_SENTENCES = 6
_SURELY_TOLD = 3.5
"""A logit. After such an answer no further source is read."""
_SHARE_OF_CLOSEST = 0.6


@dataclass
class Reading:
    openings: list[tuple[Answer, Source]] = field(default_factory=list)
    """The article's opening beside each source's."""
    sentences: dict[int, Answer] = field(default_factory=dict)
    """What an edit changed, by place."""

    @property
    def best(self) -> tuple[Answer, Source]:
        return max(self.openings, key=lambda each: each[0])

    def columns(self, lines: Sequence[Line]) -> Floats:
        """All zero for an article that was not read."""
        rows = np.zeros((len(lines), COLUMNS), np.float32)
        if self.openings:
            told = sorted((answer.told for answer, _ in self.openings), reverse=True)
            same_event = self.best[0].same_event
            least = min([answer.told for answer in self.sentences.values()], default=told[0])
            rows[:, :5] = 2, told[0], told[min(1, len(told) - 1)], told[-1], same_event
            rows[:, 5:8] = len(told) - 1, min(least, told[0]), max(told[0] - 1, 0)
            for row, line in zip(rows, lines, strict=True):
                if answer := self.sentences.get(line.place):
                    row[8:] = 2, answer.told, min(answer.told, 0)
        return rows / np.float32(2)


def can_read(alignment: Alignment) -> bool:
    return alignment.target.analysis.language in LANGUAGES


def read(reader: Reader, alignment: Alignment, *, sparing: bool = False) -> Steps[Reading]:
    """`sparing` reads one opening only."""
    lines = [] if sparing else _edited(alignment)
    sentences = reader.start([_sentence(alignment, line) for line in lines])
    reading, closest = Reading(), alignment.sources[0].similarity
    for source in alignment.sources[: 1 if sparing else _MOST_OPENINGS]:
        if reading.openings and (
            source.similarity < _SHARE_OF_CLOSEST * closest or reading.best[0].told >= _SURELY_TOLD
        ):
            break
        (answer,) = yield from awaited(reader.start([_opening(alignment, source)]))
        reading.openings.append((answer, source))
    answers = yield from awaited(sentences)
    reading.sentences = {line.place: answer for line, answer in zip(lines, answers, strict=True)}
    return reading


def _edited(alignment: Alignment) -> list[Line]:
    """The changed sentences of the text: the least like a source's, but likely furniture last."""
    lines = [
        line
        for line in alignment.lines
        if not line.verbatim
        and (_label(line) if line.place < bool(alignment.target.analysis.title) else alignment.is_edit)
    ]
    return sorted(lines, key=lambda line: (line.statement.furniture > 0, line.likeness))[:_MOST_SENTENCES]


def _label(line: Line) -> str:
    """What was put before or after a known headline. Read with the rest, "[Retracted]" would go unnoticed."""
    before, known, after = line.statement.text.partition(line.closest.statement.text or line.statement.text)
    words = f"{before} {after}".strip(" -–—|:[]()") if known and line.likeness > 0.5 else ""
    return f"{words.capitalize() if words.isupper() else words}." if any(map(str.isalpha, words)) else ""


def _opening(alignment: Alignment, source: Source) -> Pair:
    others = [each.report.analysis for each in alignment.sources if each is not source]
    pair = opening_pair(alignment.target.analysis, source.report.analysis, others)
    return pair._replace(claim=_brought_up_to_date(pair.claim, alignment.target, source.report))


def _brought_up_to_date(claim: str, target: Report, source: Report) -> str:
    """An older report with a lower figure is read with the later one: if that is told, it is only late."""
    if (target.hours_after(source) or 0) >= 0:
        return claim
    own, theirs = target.statements[0].figures, source.statements[0].figures
    if not (len(own) == len(theirs) == 1 and own[0].value < theirs[0].value) or own[0].identifier:
        return claim
    for word in target.statements[0].words:
        if [each.key for each in figures_in(word, target.analysis.language)] == [own[0].key]:
            return re.sub(rf"\b{re.escape(word)}\b", theirs[0].key, claim, flags=re.IGNORECASE)
    return claim


def _sentence(alignment: Alignment, line: Line) -> Pair:
    closest, source = line.closest
    others = [each.report.analysis for each in alignment.sources if each is not source]
    return sentence_pair(
        (not line.place and _label(line)) or line.statement.text, closest.text, source.report.analysis, others
    )
