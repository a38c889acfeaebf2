"""Chooses the few words that the cross-encoder reads: a claim, and what the sources have that is like it."""

from collections.abc import Sequence
from string import capwords

from newsift.classifier.statements import statements_of
from newsift.encoder.gloss import LANGUAGES as GLOSSED
from newsift.encoder.gloss import gloss
from newsift.encoder.pairs import Pair
from newsift.records import Article
from newsift.text.analysis import Analysis
from newsift.text.terms import terms_of, total_weight, weight_of

_CLAIM_LEAD_WORDS = 22
_KNOWN_LEAD_WORDS = 28
_SENTENCE_WORDS = 40
_FURTHER_WORDS = 20
_GLOSSED_LINES, _LONGEST_GLOSS = 8, 500
_WORTH_ADDING = 0.15
"""The share of a claim's weight that a further sentence must cover."""


def opening_pair(target: Analysis, source: Analysis, others: Sequence[Analysis] = ()) -> Pair:
    """The headline and lead of both. News that is spread over several sources gets a sentence of another."""
    target, source, *others = map(_in_english, (target, source, *others))
    claim = opening(target, _CLAIM_LEAD_WORDS)
    known = opening(source, _KNOWN_LEAD_WORDS)
    return Pair(_with_further(known, claim, target.language, [source, *others]), claim)


def sentence_pair(sentence: str, closest: str, source: Analysis, others: Sequence[Analysis] = ()) -> Pair:
    """One sentence, beside the source's first sentence and the one that is most like it."""
    sentence, closest = (gloss(each[:_LONGEST_GLOSS], source.language) for each in (sentence, closest))
    source, *others = map(_in_english, (source, *others))
    known = _joined([_cut(each, _SENTENCE_WORDS) for each in dict.fromkeys([source.sentences[0], closest])])
    claim = _cut(sentence, _SENTENCE_WORDS)
    return Pair(_with_further(known, claim, source.language, [source, *others]), claim)


def opening(analysis: Analysis, lead_words: int) -> str:
    if not analysis.title:
        return _cut(_joined(analysis.sentences[:4]), lead_words + 12)
    lead = _cut(_joined(analysis.sentences[1:4]), lead_words)
    return (
        _joined([_cut(analysis.title, _SENTENCE_WORDS), lead])
        if lead
        else _cut(analysis.title, _SENTENCE_WORDS)
    )


def _with_further(known: str, claim: str, language: str, sources: Sequence[Analysis]) -> str:
    wanted = set(terms_of(claim, language))
    missing = wanted.difference(terms_of(known, language))
    best, most = "", _WORTH_ADDING * sum(map(weight_of, wanted))
    for source in sources:
        for statement in statements_of(source):
            if missing.isdisjoint(statement.terms) or total_weight(missing & statement.terms) < most - 1e-6:
                continue  # not even whole
            sentence = _cut(statement.text, _FURTHER_WORDS)
            if (gain := sum(map(weight_of, missing.intersection(terms_of(sentence, language))))) > most:
                best, most = sentence, gain
    return _joined([known, best]) if best else known


def _in_english(analysis: Analysis) -> Analysis:
    """The opening of an article in another language, word by word."""
    if analysis.language not in GLOSSED:
        return analysis
    if (english := analysis.derived.get("english")) is None:
        lines = [
            gloss(each[:_LONGEST_GLOSS], analysis.language) for each in analysis.sentences[:_GLOSSED_LINES]
        ]
        english = Analysis(Article(title=lines[0] or "-"))
        english.title, english.language, english.sentences = analysis.title and lines[0], "en", lines
        analysis.derived["english"] = english
    return english


def _cut(text: str, words: int) -> str:
    kept = " ".join(text[: 20 * words].split()[:words])
    return capwords(kept) if kept.isupper() else kept  # the cross-encoder would spell out capitals


def _joined(sentences: Sequence[str]) -> str:
    closed = [f"{each}." if each[-1:].isalnum() else each for each in sentences[:-1]]
    return " ".join([*closed, *sentences[-1:]])
