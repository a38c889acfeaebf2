"""Everything that decides a delivery other than the threshold. Whatever is not here is learned."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from newsift.classifier.alignment import Alignment, Line
from newsift.classifier.comparison import Recalled, Report
from newsift.classifier.statements import Statement, unmatched
from newsift.records import FactChange
from newsift.text.terms import FIGURE_BIT, total_weight

_LOOK_ALIKE_FROM = 0.2
_OWN_COPY_HOURS, _COPY_HOURS, _SYNDICATED_HOURS = 12, 36, 7 * 24
"""From when the same words are another occasion: by one publisher, by an unknown one, and by another."""
_NAMES_ONE_THING_FROM = 8.0
"""The weight of words that a text needs before two publishers cannot both have meant something else by it."""
SAME_STATEMENT_FROM = 0.85
_VARIANT_FROM = 0.4
_SURELY_FURNITURE = 2.0
_STATE_TERMS = 2
_TICKER = re.compile(r"<[A-Z.]{1,9}>|\([A-Za-z]{2,9}: ?[A-Z.]{1,9}\)")
_NEAR_COPY = 0.9


def standing(target: Report, sources: Sequence[Recalled]) -> list[Recalled]:
    """Of an article's own revisions, only the latest still stands."""
    own = max((each.seq for each in sources if each.report.article.id == target.article.id), default=None)
    return [each for each in sources if each.seq == own or each.report.article.id != target.article.id]


def evidence_among(target: Report, sources: Sequence[Recalled]) -> list[Recalled]:
    """The sources that may have told the article. Across languages, shared names would pass for a repeat."""
    return [
        each
        for each in standing(target, sources)
        if each.report.analysis.language == target.analysis.language
        and (each.similarity < _LOOK_ALIKE_FROM or not is_another_item(target, each.report))
    ]


def is_another_item(target: Report, other: Report) -> bool:
    """A publisher's separate item is not a repeat of its own look-alike, even in the very same words."""
    mine, theirs = target.article, other.article
    other_media = bool(mine.media() and theirs.media() and mine.media() != theirs.media())
    # Outlets swap the picture over a story. But an episode, or a picture with no text, is the item itself.
    if other_media and _may_share_publisher(target, other) and (mine.enclosure or not mine.text.strip()):
        return True
    if mine.id == theirs.id:
        return False
    one_publisher = bool(target.publisher) and target.publisher == other.publisher
    other_link = bool(mine.url and theirs.url and mine.url != theirs.url)
    if (target.analysis.title, target.analysis.text) != (other.analysis.title, other.analysis.text):
        one_feed = not (mine.feed and theirs.feed) or mine.feed == theirs.feed
        return one_publisher and one_feed and (other_link or other_media)
    hours = abs(target.hours_after(other) or 0)
    if one_publisher and (other_media or (other_link and hours > 0) or hours >= _OWN_COPY_HOURS):
        return True
    if other_link and total_weight(target.analysis.bag.terms.tolist()) < _NAMES_ONE_THING_FROM:
        return True
    return hours >= (_COPY_HOURS if _may_share_publisher(target, other) else _SYNDICATED_HOURS)


def is_mere_copy(target: Report, original: Report | None, sources: Sequence[Recalled]) -> bool:
    """For words that were delivered before: is this no other occasion, no edit back and no return?"""
    for own in standing(target, sources):
        if (
            own.report.article.id == target.article.id
            and own.report.article.digest() != target.article.digest()
        ):
            return not _is_later_word(target, own.report)
    return not (original and is_another_item(target, original)) and not any(returns(target, sources))


def same_item_elsewhere(target: Report, sources: Sequence[Recalled]) -> Recalled | None:
    """A source with the article's link and headline, from another feed."""
    link, headline = target.article.url, target.analysis.title.casefold()
    for source in sources if link and headline else ():
        other = source.report
        if (
            (other.article.url, other.analysis.title.casefold()) == (link, headline)
            and other.article.feed != target.article.feed
            and other.article.id != target.article.id
        ):
            return source
    return None


def is_near_copy(alignment: Alignment) -> bool:
    """All that can be told to be a repeat in a language without word frequencies."""
    adds_words = any(map(alignment.new_weight, alignment.target.statements))
    return alignment.sources[0].similarity >= _NEAR_COPY and not adds_words


def has_other_ticker(alignment: Alignment) -> bool:
    """It may be another company's news in the same words."""
    texts = [each.report.analysis for each in alignment.sources]
    return any(
        not any(ticker in each.title or ticker in each.text for each in texts)
        for ticker in _TICKER.findall(alignment.target.analysis.title)
    )


def changed_facts(alignment: Alignment) -> Iterator[FactChange]:
    """A changed figure, identifier or negation in an otherwise identical statement."""
    if has_other_ticker(alignment):
        yield FactChange("", alignment.target.analysis.title)
    close = [each for each in alignment.sources if 2 * each.similarity >= alignment.sources[0].similarity]
    if any((alignment.target.hours_after(each.report) or 0) < 0 for each in close):
        return  # it may be an older state that arrives late, which the model must tell
    for line in alignment.changed_lines():
        if changes_a_fact(line):
            yield FactChange(line.closest.statement.text, line.statement.text)
    if not alignment.changed and not alignment.is_excerpt:
        # In a board of names and states, every line may be old while a state has moved to another name.
        known = dict(pairwise(alignment.latest.report.analysis.sentences))
        for name, state in pairwise(alignment.target.statements):
            if len(state.terms) <= _STATE_TERMS and known.get(name.text, state.text) != state.text:
                yield FactChange(known[name.text], state.text)


def changes_a_fact(line: Line) -> bool:
    now, was = line.statement, line.closest.statement
    own, theirs = _frame(now), _frame(was)
    added, dropped, shared = (
        set(own) - set(theirs),
        set(theirs) - set(own),
        total_weight(set(own) & set(theirs)),
    )
    negated = now.negations != was.negations
    # Outside English the cross-encoder may take an opposite for a synonym, so any word may be the identifier.
    other_word = (
        now.language != "en"
        and len(added) == len(dropped) == 1
        and len(now.order) - len(own) == len(was.order) - len(theirs)
        and len(own) > 2
    )
    likeness = 2 * shared / max(2 * shared + total_weight(added | dropped), 1e-6)
    if len(added | dropped) > negated and likeness < SAME_STATEMENT_FROM and not other_word:
        return False
    other_code = bool(now.codes - was.terms and was.codes - now.terms)
    changed = other_word or other_code or (negated and shared > 0) or _has_other_figure(now, was)
    return changed and now.furniture < _SURELY_FURNITURE


def _has_other_figure(now: Statement, was: Statement) -> bool:
    if _frame(now) != _frame(was) or len(now.figures) != len(was.figures):
        return bool(unmatched(now.figures, was.figures) and unmatched(was.figures, now.figures))
    return any(
        # What a figure counts is among the terms, unless it is a sign such as $.
        unmatched([new], [old]) or len({new.counts, old.counts} - now.terms - was.terms - {None}) == 2
        for new, old in zip(now.figures, was.figures, strict=True)
    )


def returns(target: Report, sources: Sequence[Recalled]) -> Iterator[FactChange]:
    """What a publisher says again after a later delivery had replaced it. From another, that is only late."""
    for later in sorted(sources, key=lambda each: -each.seq)[:-1]:
        if not _is_later_word(target, later.report):
            continue
        earlier = [each.report for each in sources if each.seq < later.seq]
        said_before = {statement.terms for report in earlier for statement in report.statements}
        since = Alignment(target, [later])
        for line in since.changed_lines():
            now, was = line.statement, line.closest.statement
            if (
                line.likeness >= _VARIANT_FROM
                and now.terms in said_before
                and (was.terms not in said_before or now.negations != was.negations)
            ):
                yield FactChange(was.text, now.text)
        if later.similarity >= _VARIANT_FROM:
            return  # it tells how things stand


def _is_later_word(target: Report, other: Report) -> bool:
    hours = target.hours_after(other)
    if target.article.id == other.article.id:
        return (hours or 0) >= 0  # publishers seldom date an edit
    return (hours or 0) > 0 and _may_share_publisher(target, other)


def _may_share_publisher(one: Report, other: Report) -> bool:
    return not (one.publisher and other.publisher) or one.publisher == other.publisher


def _frame(statement: Statement) -> list[int]:
    """Its terms in order, without figures and codes."""
    return [term for term in statement.order if not term & FIGURE_BIT and term not in statement.codes]
