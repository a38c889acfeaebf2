"""What people use instead: three scores of how much of an article its sources already hold."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from datasketch import MinHash

from newsift.classifier.evidence import Overlap
from newsift.index.sketch import cosines
from newsift.text.analysis import Analysis
from newsift.training.scores import Answer, measure

Score = Callable[[Analysis, Sequence[Analysis]], float]


@lru_cache(4096)
def minhash_of(text: str) -> MinHash:
    signature = MinHash(num_perm=128)
    signature.update_batch([word.encode() for word in set(text.lower().split())])
    return signature


def minhash(target: Analysis, sources: Sequence[Analysis]) -> float:
    own = minhash_of(f"{target.title} {target.text}")
    return max(own.jaccard(minhash_of(f"{each.title} {each.text}")) for each in sources)


def cosine(target: Analysis, sources: Sequence[Analysis]) -> float:
    return max(cosines(target.bag, [each.bag for each in sources]))


def coverage(target: Analysis, sources: Sequence[Analysis]) -> float:
    return float(Overlap(target, sources).sentence_coverage.mean())


PEERS: dict[str, Score] = {"MinHash": minhash, "whole-article cosine": cosine, "word coverage": coverage}


def answers_at(threshold: float, scores: Sequence[float], cases: Sequence) -> list[Answer]:
    return [
        Answer(case.event, case.novel, -score, score < threshold, score < threshold)
        for case, score in zip(cases, scores, strict=True)
    ]


def tuned_threshold(scores: Sequence[float], cases: Sequence) -> float:
    """The one with the best macro F1."""
    options = np.unique(scores)
    return max(
        (options[:-1] + options[1:]) / 2, key=lambda t: measure(answers_at(t, scores, cases))["macro_f1"]
    )


def cross_validated(scores: Sequence[float], cases: Sequence) -> list[Answer]:
    """Each event is answered with a threshold tuned on the others."""
    answers = []
    for event in dict.fromkeys(case.event for case in cases):
        own, rest = (
            [(s, c) for s, c in zip(scores, cases, strict=True) if (c.event == event) == side]
            for side in (True, False)
        )
        answers += answers_at(tuned_threshold(*zip(*rest, strict=True)), *zip(*own, strict=True))
    return answers
