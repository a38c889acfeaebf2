"""Asks the cross-encoder about the few passages that carry an article's news."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from newsift.classifier.alignment import Alignment, Line
from newsift.classifier.comparison import Recalled, Report
from newsift.classifier.passages import opening_pair, sentence_pair
from newsift.encoder.pairs import Pair
from newsift.encoder.pending import Steps, awaited
from newsift.encoder.reader import LANGUAGES, Answer, Reader
from newsift.text.figures import figures_in
from newsift.text.terms import FIGURE_BIT, Floats

COLUMNS = 11
REWORDED_FROM = 0.5
SAME_EVENT_FROM = 2.5
_MOST_SENTENCES = 6
_SMALL_EDIT = 3
"""So few changed sentences are all read, so that each can be explained."""
_SURELY_NEWS, _SURELY_TOLD = -1.5, 3.0
"""Logits. After such an answer no further source is read."""
_NEARLY_AS_CLOSE = 0.35


@dataclass
class Reading:
    openings: list[tuple[Answer, Recalled]] = field(default_factory=list)
    """The article's opening beside each source's."""
    sentences: dict[int, Answer] = field(default_factory=dict)
    """What an edit changed, by place."""

    @property
    def best(self) -> tuple[Answer, Recalled]:
        return max(self.openings, key=lambda each: each[0])

    @property
    def least_told(self) -> float:
        return min([self.best[0], *self.sentences.values()]).told

    def columns(self, lines: Sequence[Line]) -> Floats:
        """All zero for an article that was not read."""
        rows = np.zeros((len(lines), COLUMNS), np.float32)
        if self.openings:
            told = sorted((answer.told for answer, _ in self.openings), reverse=True)
            same_event = self.best[0].same_event
            rows[:, :4] = 2, told[0], told[-1], same_event
            glossed = lines[0].statement.language != "en"
            rows[:, 4:8] = len(told) - 1, self.least_told, max(told[0] - 1, 0), 2 * glossed
            for row, line in zip(rows, lines, strict=True):
                if answer := self.sentences.get(line.place):
                    row[8:] = 2, answer.told, min(answer.told, 0)
        return rows / np.float32(2)


def can_read(alignment: Alignment) -> bool:
    return alignment.target.analysis.language in LANGUAGES


def read(reader: Reader, alignment: Alignment, *, openings_only: bool = False) -> Steps[Reading]:
    """One pair after another, the likeliest source first, until the answer is plain."""
    reading, headline = Reading(), alignment.target.statements[0]
    promise = {
        each.seq: each.similarity + 2 * headline.likeness(each.report.statements[0])
        for each in alignment.sources
    }
    for source in sorted(alignment.sources, key=lambda each: -promise[each.seq]):
        nearly_as_close = promise[source.seq] > max(promise.values()) - _NEARLY_AS_CLOSE
        if not reading.openings or _may_have_told(alignment, reading, source, nearly_as_close):
            (answer,) = yield from awaited(reader.start([_opening(alignment, source)]))
            reading.openings.append((answer, source))
    for line in [] if openings_only else _edited(alignment):
        if len(alignment.changed) > _SMALL_EDIT and reading.least_told < _SURELY_NEWS:
            break
        (reading.sentences[line.place],) = yield from awaited(reader.start([_sentence(alignment, line)]))
    return reading


def _may_have_told(alignment: Alignment, reading: Reading, source: Recalled, nearly_as_close: bool) -> bool:
    """Whether a further source is worth reading. The likeliest one may tell an earlier state."""
    told, same_event = reading.best[0]
    is_later = (alignment.target.hours_after(source.report) or 0) < 0
    return told < _SURELY_TOLD and (
        (same_event >= SAME_EVENT_FROM and (is_later or alignment.lines[0].likeness >= REWORDED_FROM))
        or (nearly_as_close and len(reading.openings) == 1 and told > _SURELY_NEWS)
    )


def _edited(alignment: Alignment) -> list[Line]:
    """What an edit changed, or a label on a headline: the least like a source's first, bylines last."""
    has_title = bool(alignment.target.analysis.title)
    lines = [
        line
        for line in alignment.lines
        if not (line.verbatim or _respells_a_figure(line))
        and (alignment.is_edit or (line.place < has_title and _label(line)))
    ]
    return sorted(lines, key=lambda line: (line.statement.furniture > 0, line.likeness))[:_MOST_SENTENCES]


def _respells_a_figure(line: Line) -> bool:
    """The cross-encoder cannot do sums, so it would take $2,500,000 after $2.5 million for news."""
    now, was = line.statement, line.closest.statement
    other_words = [term for term in now.terms ^ was.terms if not term & FIGURE_BIT]  # one may be "million"
    same = (now.figures, now.negations) == (was.figures, was.negations) and len(other_words) <= 1
    return bool(now.figures) and same and re.findall(r"\d+", now.text) != re.findall(r"\d+", was.text)


def _label(line: Line) -> str:
    """What was put before or after a known headline. Read with the rest, "[Retracted]" would go unnoticed."""
    before, known, after = line.statement.text.partition(line.closest.statement.text or line.statement.text)
    words = f"{before} {after}".strip(" -–—|:[]()") if known and line.likeness > 0.5 else ""
    return f"{words.capitalize() if words.isupper() else words}." if any(map(str.isalpha, words)) else ""


def _opening(alignment: Alignment, source: Recalled) -> Pair:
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
    if not (older := _spelling(target)):
        return claim
    return re.sub(rf"\b{re.escape(older)}\b", _spelling(source) or theirs[0].key, claim, flags=re.IGNORECASE)


def _spelling(report: Report) -> str:
    """Of the one figure in its headline, if that is one word."""
    headline = report.statements[0]
    for word in headline.words:
        if [each.key for each in figures_in(word, headline.language)] == [headline.figures[0].key]:
            return word
    return ""


def _sentence(alignment: Alignment, line: Line) -> Pair:
    closest, source = line.closest
    others = [each.report.analysis for each in alignment.sources if each is not source]
    return sentence_pair(
        (not line.place and _label(line)) or line.statement.text, closest.text, source.report.analysis, others
    )
