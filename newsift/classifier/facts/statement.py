"""A sentence read closely: each word with its part in stating a fact."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from newsift.classifier.facts.figures import Figure, read_figure, spell_out
from newsift.classifier.facts.wrapping import unwrap
from newsift.classifier.thesaurus import Senses, form, thesaurus
from newsift.text.memo import Memo
from newsift.text.names import is_name, shows_case
from newsift.text.terms import term_of_stem, weight_of
from newsift.text.words import split_words, stem


class Role(IntEnum):
    FUNCTION = 0
    CONTENT = 1
    NAME = 2
    FIGURE = 3
    DATE = 4
    NEGATION = 5
    MODAL = 6


class Token(NamedTuple):
    form: str
    term: int
    weight: float
    role: Role
    senses: Senses = ()
    figure: Figure | None = None


Statement = Sequence[Token]

_NEGATIONS = frozenset(
    "not no never none nor neither without nobody nothing cannot "
    "不 未 没 没有 无 并未 尚未 并非 不会 不再 未能 "
    "不能 无法 从未 不予 暂不 暂无 并不 并无 不是 尚无 无人".split()
)
_MODALS = frozenset("may might could will would should must can if 将 或 拟 可能 或将 有望 即将 将于".split())
_CALENDAR = (
    "monday mon 周一 星期一", "tuesday tue tues 周二 星期二", "wednesday wed 周三 星期三",
    "thursday thu thurs 周四 星期四", "friday fri 周五 星期五",
    "saturday 周六 星期六", "sunday 周日 星期日 星期天",
    "january jan", "february feb", "march mar", "april apr", "may", "june jun", "july jul", "august aug",
    "september sep sept", "october oct", "november nov", "december dec",
)  # fmt: skip
_DATES = {word: names.split()[0] for names in _CALENDAR for word in names.split()}
_ALSO_VERBS = ("may", "march", "mar", "wed")
_BEFORE_A_MONTH = frozenset(
    ["in", "on", "of", "since", "until", "by", "last", "next", "from", "early", "late"]
)
_PLAIN_FORMS = {
    "won't": "will not", "can't": "can not", "cannot": "can not", "'ll": " will", "n't": " not",
    " is to ": " will ", " are to ": " will ", " owing to ": " because of ",
    " due to the ": " because of the ",
}  # fmt: skip
_OTHER_FORM = re.compile("|".join(_PLAIN_FORMS).replace("'", "['’]"), re.IGNORECASE | re.ASCII)
_CURRENCIES = ("dollar", "euro", "pound", "yen")
_HEDGING_WORDS = "just about around some roughly approximately estimated nearly almost over under more than"
_HEDGING = frozenset([*map(form, _HEDGING_WORDS.split()), "约"])


@lru_cache(20_000)
def read_statement(sentence: str, language: str) -> tuple[Token, ...]:
    text = _OTHER_FORM.sub(lambda found: _PLAIN_FORMS[found[0].lower().replace("’", "'")], unwrap(sentence))
    words = split_words(spell_out(text)) + (["may"] if text.endswith(("?", "？")) else [])
    lower = [word.lower() for word in words]
    senses, cased = thesaurus(language).senses, shows_case(text)
    tokens: list[Token] = []
    at = 0
    while at < len(words):
        if found := read_figure(lower, at):
            figure, at = found
            written = f"{abs(figure.value):.12g}"
            currency = [tokens.pop()] if tokens and tokens[-1].form in _CURRENCIES else []
            while tokens and figure.hedge is not None and tokens[-1].form in _HEDGING:
                tokens.pop()
            tokens.append(Token(written, term_of_stem(written), 3.0, Role.FIGURE, (), figure))
            tokens += currency
            continue
        token = _token((words[at], language))
        if token.role is Role.DATE and lower[at] in _ALSO_VERBS and not _is_month(words, lower, at):
            token = _ordinary(lower[at], language)
        elif token.role is Role.CONTENT and is_name(words[at], token.term, telling_case=cased and at > 0):
            token = token._replace(role=Role.NAME)
        if tokens and (phrase := senses.get((tokens[-1].form, token.form))):
            tokens[-1] = tokens[-1]._replace(senses=tokens[-1].senses + phrase)
            token = token._replace(senses=token.senses + phrase)
        tokens.append(token)
        at += 1
    return tuple(tokens)


def _is_month(words: list[str], lower: list[str], at: int) -> bool:
    beside = [*lower[max(0, at - 1) : at], *lower[at + 1 : at + 2]]
    return words[at][0].isupper() and any(word in _BEFORE_A_MONTH or word[0].isdigit() for word in beside)


def _ordinary(word: str, language: str) -> Token:
    term = term_of_stem(form(word))
    senses = thesaurus(language).senses.get(term, ())
    if word.lower() in _NEGATIONS:
        return Token("not", term_of_stem("not"), 2.0, Role.NEGATION, senses)
    if word.lower() in _MODALS:
        return Token(form(word), term, 0.5, Role.MODAL, senses)
    if stem(word):
        return Token(form(word), term, weight_of(term), Role.CONTENT, senses)
    return Token(form(word), term, 0.2, Role.FUNCTION, senses)


def _first_reading(key: tuple[str, str]) -> Token:
    if date := _DATES.get(key[0].lower()):
        return Token(f"@{date}", term_of_stem(f"@{date}"), 2.5, Role.DATE)
    return _ordinary(*key)


_token = Memo(_first_reading, 100_000).__getitem__
