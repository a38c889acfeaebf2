"""Plain conflicts between two sentences that say nearly the same. No model may overrule these."""

from collections.abc import Callable

from newsift.classifier.facts.alignment import Support, keeps_company, swapped
from newsift.classifier.facts.statement import Role, Statement, Token
from newsift.classifier.facts.turning_points import advances, undoes
from newsift.classifier.thesaurus import Thesaurus

_WEIGHTLESS = frozenset(
    "a an the that is are was were has have had been said says say also mr mrs ms dr 的 了 表示 称 说".split()
)


class Difference:
    """The words that each of two sentences has and the other lacks, even as a synonym."""

    def __init__(self, now: Statement, was: Statement) -> None:
        self._now, self._was = now, was
        ours, theirs = Support([now]), Support([was])
        self._gained = [token for token in now if theirs.lacks(token)]
        self._lost = [token for token in was if ours.lacks(token)]

    def is_conflict(self, known: Callable[[Token], bool] = lambda token: False) -> bool:
        """Another figure, date or name, a negation, an opposite, or swapped roles.

        One that is `known` from elsewhere in the sources counts only as the sentence's sole difference.
        """
        gained, lost = _of(self._gained, Role.CONTENT), _of(self._lost, Role.CONTENT)
        negation_differs = len(_of(self._now, Role.NEGATION)) != len(_of(self._was, Role.NEGATION))
        sole = not (gained or lost) and len(self._gained) <= 2 and len(self._lost) <= 2
        # A rewrite calls people and places by other names, so a name counts only where little else differs.
        for role in (Role.FIGURE, Role.DATE, Role.NAME)[: 3 if len(gained) + len(lost) <= 1 else 2]:
            if _of(self._lost, role) and any(sole or not known(token) for token in _of(self._gained, role)):
                return True
        if _opposed(self._gained, self._lost):  # with a negation, they agree: "not approved" is "rejected"
            return not negation_differs and len(gained) <= 2 and len(lost) <= 2
        if negation_differs:
            return not lost and len(gained) <= 1 and not _of(self._gained, Role.NAME) and len(self._lost) <= 3
        same_words = sorted(token.form for token in self._now) == sorted(token.form for token in self._was)
        return same_words and swapped(self._now, self._was)

    def is_turning_point(self, context: Support) -> bool:
        """A word such as "denies" or "arrested" that replaces nothing like it, and that the sources lack."""
        turning = [
            t
            for t in self._gained
            if (undoes(t) or advances(t)) and context.lacks(t) and t.role is Role.CONTENT
        ]
        return bool(turning) and not _of(self._lost, Role.CONTENT) and not _of(self._lost, Role.NEGATION)

    def is_change_of_state(self) -> bool:
        """Looser, for a headline or lead: one word for another, or a new state beside the old one."""
        gained, lost = _of(self._gained, Role.CONTENT), _of(self._lost, Role.CONTENT)
        recounted = any(
            token.figure and token in self._gained and keeps_company(self._now, at, self._was, any_value=True)
            for at, token in enumerate(self._now)
        )
        turned = any(undoes(token) or token.form in ("again", "back") for token in self._gained)
        replaced = 0 < len(gained) <= 2 and 0 < len(lost) <= 2
        return recounted or turned or replaced or _opposed(self._gained, self._was)

    def is_trivial(self) -> bool:
        """The same words in the same order, apart from articles, tense and the spelling of figures."""
        now, was = ([t for t in each if t.form not in _WEIGHTLESS] for each in (self._now, self._was))
        return len(now) == len(was) and all(
            a.figure.restates(b.figure) if a.figure and b.figure else a.form == b.form
            for a, b in zip(now, was, strict=True)
        )


def reverses(headline: Statement, earlier: Support) -> bool:
    """Has a headline a turning point whose opposite, and nothing like it, is in the earlier ones?"""
    own = Support([headline])
    turning = [token for token in headline if (undoes(token) or advances(token)) and earlier.lacks(token)]
    return not _of(headline, Role.NEGATION) and _opposed(turning, [t for t in earlier.tokens if own.lacks(t)])


def _of(tokens: Statement, role: Role) -> list[Token]:
    return [token for token in tokens if token.role is role]


def _opposed(gained: Statement, others: Statement) -> bool:
    lines = {Thesaurus.line(sense) for token in others for sense in token.senses}
    return any(Thesaurus.line(sense) in lines for token in gained for sense in token.senses)
