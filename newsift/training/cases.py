"""Cases: an article, the sources to judge it against, and the right answer as people spell it."""

import re
from typing import NamedTuple

from newsift.errors import InputError
from newsift.records import Article

DELIVERY_WORDS = {"deliver": True, "hold": False}
_WORDS = {
    **dict.fromkeys(("true", "yes", "1", "1.0", "novel", "new"), True),
    **dict.fromkeys(("false", "no", "0", "0.0", "nonnovel", "notnovel", "redundant", "duplicate"), False),
    **DELIVERY_WORDS,
}


class Case(NamedTuple):
    id: str
    event: str
    sources: tuple[Article, ...]
    article: Article
    novel: bool
    """Whether the article should be delivered."""
    whole: bool = True
    """True for a `novel` label, on the article as a whole; False for `deliver`, which one fact decides."""
    kind: str = ""


def spelling(label: object) -> str:
    return re.sub(r"(?<=[a-z])[ _-]", "", str(label).strip().lower())


def read_label(name: str, label: object) -> bool:
    if label is None:
        raise InputError(f"the label `{name}` is missing")
    if spelling(label) not in _WORDS:
        advice = "use true or false, novel or non-novel, deliver or hold"
        raise InputError(f"unknown label {str(label)[:40]!r} in `{name}`; {advice}")
    return _WORDS[spelling(label)]
