"""Meanings that move a story on. The thesaurus extends each word here to its synonyms."""

import re
from functools import cache

from newsift.classifier.facts.statement import Token
from newsift.classifier.thesaurus import form, thesaurus

_UNDOING = {
    "en": "deny, cancel, suspend, resume, reopen, restore, collapse, withdraw, retract, overturn, postpone, "
    "reject, abandon, annul, false, hoax, renege, break off, fall through",
    "zh": "否认, 取消, 暂停, 恢复, 解除, 破裂, 撤回, 撤销, 推迟, 拒绝, 放弃, 辟谣, 终止",
}
_NEXT_STEP = {
    "en": "arrest, convict, acquit, sentence, sue, appeal, confess, apologise, resign, sack, die, rescue, "
    "alive, evacuate, ban, approve, complete, bankrupt, retaliate, escape, settle, surrender",
    "zh": "逮捕, 起诉, 判处, 上诉, 认罪, 道歉, 辞职, 免职, 死亡, 获救, 疏散, 禁止, 批准, 完成, 破产, 结束",
}
_INTENDING = frozenset(
    map(
        form,
        "plans proposes intends aims agrees expected considers seeks threatens vows hopes tries "
        "may might could 计划 拟 考虑 有望 可能".split(),
    )
)
_CORRECTION = re.compile(
    r"^\W*(?:correction|corrected|clarification|retraction|editor['’]?s['’]? note)\b"
    r"|(?:earlier|previous) version|(?:been|was) (?:corrected|amended|retracted)|更正|勘误|撤稿",
    re.IGNORECASE,
)


def is_correction(sentence: str) -> bool:
    """Such a note reads like page furniture, and is the line that a reader most needs."""
    return _CORRECTION.search(sentence) is not None


@cache
def _senses(entries: str, language: str) -> frozenset[int]:
    return frozenset(
        sense for entry in entries.split(",") for sense in thesaurus(language).senses_of(entry.strip())
    )


def _is_among(token: Token, lists: dict[str, str]) -> bool:
    language = "en" if token.form.isascii() else "zh"
    return bool(token.senses) and not _senses(lists[language], language).isdisjoint(token.senses)


def undoes(token: Token) -> bool:
    return _is_among(token, _UNDOING)


def advances(token: Token) -> bool:
    return _is_among(token, _NEXT_STEP)


def intends(token: Token) -> bool:
    return token.form in _INTENDING
