"""What people use instead, on the same data: `python -m benchmarks.peers [NAME]...`.

Each holds an article back if its cosine with a delivered one reaches a threshold. For each set, that is
the threshold that holds most on its training side within newsift's limits of risk.
"""

import sys
from bisect import bisect_left
from collections import Counter
from functools import cache

import numpy as np
from scipy.sparse import issparse
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import labelled
from benchmarks.contenders import semhash_model
from newsift.encoder.minilm import OnnxMiniLM
from newsift.encoder.protocol import unit_rows

THRESHOLDS = np.arange(0.3, 1.011, 0.01)
ITEM_CHARACTERS = 250
ARTICLE_CHARACTERS = 5000
_AT_ONCE = 1000

PEERS = {
    "TF-IDF": lambda texts: TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(texts),
    "MiniLM": lambda texts: unit_rows(OnnxMiniLM().encode(texts)),
    "SemHash": lambda texts: unit_rows(semhash_model().encode(texts)),
}


def cosines(one, other):
    products = one @ other.T
    return products.toarray() if issparse(products) else products


def text_of(article, characters):
    return f"{article.title} {article.text[:characters]}"


def delivered(vectors, thresholds):
    """For each threshold, which articles are delivered when only the delivered ones are evidence."""
    kept = np.zeros((len(thresholds), vectors.shape[0]), bool)
    for first in range(0, vectors.shape[0], _AT_ONCE):
        for at, row in enumerate(cosines(vectors[first : first + _AT_ONCE], vectors), first):
            close = (row[:at] >= min(thresholds)).nonzero()[0]
            kept[:, at] = ~(kept[:, close] & (row[close] >= np.array(thresholds)[:, None])).any(1)
    return kept.tolist()


def on_streams(encode):
    @cache
    def vectors(path):
        return encode([text_of(each, ITEM_CHARACTERS) for each in labelled.articles_in(path)])

    def counts(split, threshold):
        found = (
            labelled.count(path, delivered(vectors(path), [threshold])[0]) for path in labelled.streams(split)
        )
        return sum(found, Counter())

    def is_safe(threshold):
        found = counts("train", threshold)
        return found["update held"] <= 0.03 * found["update"] and found["new held"] <= 0.003 * found["new"]

    threshold = THRESHOLDS[bisect_left(THRESHOLDS, True, key=is_safe)]
    labelled.show_counts(f"streams, {threshold:.2f}", counts("test", threshold))
    kept = [
        each
        for path in (labelled.DATA / "templates").iterdir()
        for each in delivered(vectors(path), [threshold])[0]
    ]
    print(f"  templates: {kept.count(False)} of {len(kept)} hidden")
    articles, firsts = labelled.wire_sample()
    (kept,) = delivered(encode([text_of(each, ITEM_CHARACTERS) for each in articles]), [threshold])
    print(f"  wire: {sum(not kept[at] for at in firsts)} of {len(firsts)} first reports hidden")


def closest(encode, cases):
    texts = [[text_of(each, ARTICLE_CHARACTERS) for each in (case.article, *case.sources)] for case in cases]
    places = {text: at for at, text in enumerate(dict.fromkeys(text for each in texts for text in each))}
    vectors = encode(list(places))
    return np.array(
        [
            cosines(vectors[[places[own]]], vectors[[places[each] for each in others]]).max()
            for own, *others in texts
        ]
    )


def safe_threshold(scores, cases, hidden):
    """Just above the scores of all but that share of the news."""
    return np.quantile(scores[[case.novel for case in cases]], 1 - hidden, method="higher") + 1e-6


def on_cases(encode):
    for name, tuning, cases in (
        ("edits", labelled.edits("train")[::3], labelled.edits("test")),
        ("developments", labelled.developments("tune"), labelled.developments("report")),
    ):
        tuned, scores = np.split(closest(encode, [*tuning, *cases]), [len(tuning)])
        labelled.show_cases(name, cases, (scores < safe_threshold(tuned, tuning, 0.05)).tolist())
    cases = labelled.tap_dlnd()
    scores, events = closest(encode, cases), np.array([case.event for case in cases])
    limits = [
        safe_threshold(scores[events != event], [c for c in cases if c.event != event], 0.08)
        for event in events
    ]
    labelled.show_cases("tap-dlnd", cases, (scores < limits).tolist())


if __name__ == "__main__":
    for peer in sys.argv[1:] or PEERS:
        print(peer)
        on_cases(PEERS[peer])
        on_streams(PEERS[peer])
