"""What is new in a delivered article: its new sentences, and the facts that they replace."""

from collections.abc import Iterator, Sequence

from newsift.classifier import policy
from newsift.classifier.alignment import OPENING, Alignment, Line, Told
from newsift.classifier.reading import REWORDED_FROM, SAME_EVENT_FROM, Reading
from newsift.classifier.statements import unmatched
from newsift.records import FactChange
from newsift.text.figures import figures_in

MOST_SHOWN = 5
_PLAINLY_NEWS = 0.9
_NEW_SHARE = 0.35
_NOT_TOLD_BELOW = -2.0
_TOLD_FROM = 1.0
_MOSTLY_VERBATIM = 0.6


def changes_in(alignment: Alignment, reading: Reading, novelty: float) -> list[FactChange]:
    """`was` is given only where one fact replaces another. In an edit, an added sentence has none."""
    found = []
    confirmed = novelty >= _PLAINLY_NEWS and bool(reading.openings)
    # Between separate articles, a difference below the headline is more often wording than news.
    headline = alignment.lines[:1] if confirmed or policy.changes_a_fact(alignment.lines[0]) else []
    for line in alignment.lines if _is_revision(alignment) else headline:
        if not _may_be_news(reading, line):
            continue
        if was := _replaced(alignment, reading, line):
            found.append(FactChange(was.statement.text, line.statement.text))
        elif _is_revision(alignment) and _is_new(alignment, reading, line):
            found.append(FactChange("", line.statement.text))
    return sorted(found, key=lambda change: not change.was)[:MOST_SHOWN]


def as_shown(change: FactChange, reading: Reading, language: str) -> FactChange:
    """A guard goes by mere signs. If it reads as told and no figure is swapped, nothing was replaced."""
    if not reading.openings or reading.least_told < _TOLD_FROM:
        return change
    was, now = ({each.key for each in figures_in(text, language)} for text in (change.was, change.now))
    return change if was - now and now - was else FactChange("", change.now)


def new_sentences_in(alignment: Alignment, reading: Reading, changes: Sequence[FactChange]) -> list[str]:
    fresh = [line for line in alignment.lines if _may_be_news(reading, line)]
    shown = [change.now for change in changes]
    if not (alignment.is_edit and shown):
        shown += [line.statement.text for line in fresh if _is_new(alignment, reading, line)]
    places = {sentence: at for at, sentence in enumerate(alignment.target.analysis.sentences)}
    chosen = list(dict.fromkeys(shown))[:MOST_SHOWN] or [
        line.statement.text for line in (fresh or alignment.lines)[:1]
    ]
    return sorted(chosen, key=places.__getitem__)


def may_replace_a_fact(alignment: Alignment) -> bool:
    """Whether the cross-encoder has a `was` and `now` to confirm."""
    headline = alignment.lines[0]
    if headline.verbatim or policy.has_other_ticker(alignment):
        return False
    return headline.likeness >= REWORDED_FROM or any(_lower_counts(alignment, headline))


def rewords_a_sentence(alignment: Alignment) -> bool:
    """Below the headline of an edit, only reading tells a replaced fact from a mere rewording."""
    reworded = (not line.verbatim and line.likeness >= REWORDED_FROM for line in alignment.lines[1:])
    return _is_revision(alignment) and any(reworded)


def _is_revision(alignment: Alignment) -> bool:
    """Separate articles may share a caption or a sentence from a wire."""
    same_headline = alignment.lines[0].likeness >= policy.SAME_STATEMENT_FROM and len(alignment.lines) > 1
    return alignment.is_edit and (
        alignment.has_own_revision or same_headline or alignment.verbatim_share >= _MOSTLY_VERBATIM
    )


def _replaced(alignment: Alignment, reading: Reading, line: Line) -> Told | None:
    openings = {source.seq: answer for answer, source in reading.openings}

    def is_development(told: Told) -> bool:
        answer = openings.get(told.source.seq)
        same_event = answer is not None and answer.same_event >= SAME_EVENT_FROM
        return same_event and reading.best[0].told < _NOT_TOLD_BELOW

    beside = openings.get(line.closest.source.seq)
    if policy.changes_a_fact(line) and (beside is None or beside.same_event >= 0):
        return line.closest
    reworded = line.likeness >= REWORDED_FROM
    if own := reading.sentences.get(line.place):
        return line.closest if reworded and own.told < 0 else None
    if (
        reworded
        and _is_revision(alignment)
        and (not openings or (line.place == 0 and reading.best[0].told < 0))
    ):
        return line.closest
    if reworded and line.place == 0 and is_development(line.closest):
        return line.closest
    return next(filter(is_development, _lower_counts(alignment, line)), None) if line.place == 0 else None


def _lower_counts(alignment: Alignment, line: Line) -> Iterator[Told]:
    """The opening sentences that count the same thing as this one, if all count less. The latest is first."""
    if not (figures := [each for each in line.statement.figures if each.counts]):
        return
    openings = [
        Told(statement, source)
        for source in sorted(alignment.sources, key=lambda each: -each.seq)
        for statement in source.report.statements[:OPENING]
    ]
    known = [(figure, told) for told in openings for figure in told.statement.figures]
    for figure in unmatched(figures[:MOST_SHOWN], [each for each, _ in known]):
        rivals = [(old, told) for old, told in known if old.counts == figure.counts]
        if all(old.value < figure.value for old, _ in rivals):
            yield from (told for _, told in rivals)


def _may_be_news(reading: Reading, line: Line) -> bool:
    answer = reading.sentences.get(line.place)
    return not line.verbatim and (line.statement.furniture <= 0 or (answer is not None and answer.told < 0))


def _is_new(alignment: Alignment, reading: Reading, line: Line) -> bool:
    if answer := reading.sentences.get(line.place):
        return answer.told < 0
    return alignment.new_weight(line.statement) > _NEW_SHARE * line.statement.weight
