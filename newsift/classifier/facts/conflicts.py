"""Plain conflicts between two sentences that say nearly the same. No model may overrule these."""

from collections import Counter
from collections.abc import Callable

from newsift.classifier.facts.alignment import Support, keeps_company, spelled_alike, swapped
from newsift.classifier.facts.statement import Role, Statement, Token
from newsift.classifier.facts.turning_points import advances, intends, undoes
from newsift.classifier.thesaurus import Thesaurus, form
from newsift.text.terms import RARE

_WEIGHTLESS = frozenset(
    "a an the that is are was were has have had been said says say also mr ms dr 的 了 表示 称 说".split()
)
_SIGNS = frozenset(["minus", "plus", "sharp", "至"])
_CONTRASTS = [
    frozenset(map(form, group.split()))
    for group in (
        "by to from",
        "before after",
        "for against",
        "he she",
        "mr mrs",
        "本 下 上",
        "已 将",
        "dollar euro pound yen yuan",
    )
]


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
        if self._changes_small_word() or self._drops_intention():
            return True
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

    def is_rearranged(self) -> bool:
        """The same words, with other figures or a negation in other places: "2-1" is not "1-2"."""
        now, was = ([t for t in each if t.form not in _WEIGHTLESS] for each in (self._now, self._was))
        if len(now) != len(was) or len(now) < 2 or self.is_trivial():
            return False
        frames = [
            ["#" if t.figure else t.form for t in each if t.role is not Role.NEGATION] for each in (now, was)
        ]
        return frames[0] == frames[1]

    def replaces_a_word(self) -> bool:
        return 0 < len(_of(self._gained, Role.CONTENT)) <= 2 and 0 < len(_of(self._lost, Role.CONTENT)) <= 2

    def _changes_small_word(self) -> bool:
        now, was = (Counter(token.form for token in each) for each in (self._now, self._was))
        gained, lost = set(now - was), set(was - now)
        if len(gained) > 1 or len(lost) > 1:
            return False
        both = gained | lost
        return bool(both & _SIGNS) or (len(both) == 2 and any(both <= group for group in _CONTRASTS))

    def _drops_intention(self) -> bool:
        """What was only planned has happened: "proposes to ban" has become "bans"."""
        if _of(self._gained, Role.CONTENT) or _of(self._gained, Role.MODAL) or any(map(intends, self._now)):
            return False
        forms = [token.form for token in self._now]
        for at, token in enumerate(self._was):
            deed = next((t.form for t in self._was[at + 1 : at + 4] if t.role is Role.CONTENT), None)
            if (
                intends(token)
                and deed in forms
                and "to" not in forms[max(0, forms.index(deed) - 2) : forms.index(deed)]
            ):
                return True
        return False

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
        recounted = any(
            token.figure and token in self._gained and keeps_company(self._now, at, self._was, any_value=True)
            for at, token in enumerate(self._now)
        )
        turned = any(undoes(token) or token.form in ("again", "back") for token in self._gained)
        return recounted or turned or self.replaces_a_word() or _opposed(self._gained, self._was)

    def is_trivial(self) -> bool:
        """The same words in the same order, apart from articles, tense and the spelling of figures."""
        now, was = ([t for t in each if t.form not in _WEIGHTLESS] for each in (self._now, self._was))
        return len(now) == len(was) and all(
            a.figure.restates(b.figure) if a.figure and b.figure else a.form == b.form or _mistyped(a, b)
            for a, b in zip(now, was, strict=True)
        )


def reverses(headline: Statement, earlier: Support) -> bool:
    """Has a headline a turning point whose opposite, and nothing like it, is in the earlier ones?"""
    own = Support([headline])
    turning = [token for token in headline if (undoes(token) or advances(token)) and earlier.lacks(token)]
    return not _of(headline, Role.NEGATION) and _opposed(turning, [t for t in earlier.tokens if own.lacks(t)])


def _mistyped(one: Token, other: Token) -> bool:
    """A word that does not exist, with the letters of one that does."""
    common, rare = sorted((one, other), key=lambda token: token.weight)
    plain = one.role is other.role is Role.CONTENT and one.form.isascii() and len(rare.form) > 4
    return (
        plain
        and common.weight < RARE <= rare.weight
        and sorted(one.form) == sorted(other.form)
        and spelled_alike(rare, [common])
    )


def _of(tokens: Statement, role: Role) -> list[Token]:
    return [token for token in tokens if token.role is role]


def _opposed(gained: Statement, others: Statement) -> bool:
    lines = {Thesaurus.line(sense) for token in others for sense in token.senses}
    return any(Thesaurus.line(sense) in lines for token in gained for sense in token.senses)
