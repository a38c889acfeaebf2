"""What people use instead, on the same data: `python -m benchmarks.peers [NAME]...`.

Each holds an article back if its cosine with a delivered one reaches a threshold. For each set, that is
the threshold that holds most on its training side within newsift's limits of risk.
With no name, it also draws the plot of speed against repeats held.
"""

import sys
import time
from bisect import bisect_left
from collections import Counter

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter
from scipy.sparse import issparse
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import labelled
from benchmarks.contenders import semhash_model
from newsift.encoder.minilm import OnnxMiniLM
from newsift.encoder.protocol import unit_rows

THRESHOLDS = np.arange(0.3, 1.011, 0.01)
ITEM_CHARACTERS = 250
ARTICLE_CHARACTERS = 5000
PLOT = labelled.ROOT / "docs/images/speed-and-repeats.png"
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


def item_vectors(encode, articles):
    return encode([text_of(each, ITEM_CHARACTERS) for each in articles])


def stream_threshold(encode):
    vectors = {path: item_vectors(encode, labelled.articles_in(path)) for path in labelled.streams("train")}

    def is_safe(threshold):
        counts = (labelled.count(path, delivered(each, [threshold])[0]) for path, each in vectors.items())
        found = sum(counts, Counter())
        return found["update held"] <= 0.03 * found["update"] and found["new held"] <= 0.003 * found["new"]

    return THRESHOLDS[bisect_left(THRESHOLDS, True, key=is_safe)]


def on_test_streams(name, sift):
    """Articles a second, and the share of repeats held back."""
    counts, seconds = Counter(), 0
    for path in labelled.streams("test"):
        articles, start = labelled.articles_in(path), time.perf_counter()
        verdicts = sift(articles)
        seconds += time.perf_counter() - start
        counts += labelled.count(path, verdicts)
    labelled.show_counts(f"{name}, {counts['items'] / seconds:.0f} a second", counts)
    return counts["items"] / seconds, counts["repeat held"] / counts["repeat"]


def on_streams(encode):
    threshold = stream_threshold(encode)

    def sift(articles):
        return delivered(item_vectors(encode, articles), [threshold])[0]

    point = on_test_streams(f"streams, {threshold:.2f}", sift)
    kept = [
        each for path in (labelled.DATA / "templates").iterdir() for each in sift(labelled.articles_in(path))
    ]
    print(f"  templates: {kept.count(False)} of {len(kept)} hidden")
    articles, firsts = labelled.wire_sample()
    kept = sift(articles)
    print(f"  wire: {sum(not kept[at] for at in firsts)} of {len(firsts)} first reports hidden")
    return point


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


def plot(points):
    figure = Figure((6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, point in points.items():
        axes.plot(*point, "o", color="tab:blue" if name in PEERS else "tab:red")
        axes.annotate(name, point, (7, -3), textcoords="offset points")
    axes.set(xscale="log", xlabel="feed items a second", ylabel="repeats held back", ylim=(0, 1))
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.margins(x=0.2)
    axes.grid(alpha=0.3)
    figure.savefig(PLOT)


if __name__ == "__main__":
    points = {}
    for peer in sys.argv[1:] or PEERS:
        print(peer)
        on_cases(PEERS[peer])
        points[peer] = on_streams(PEERS[peer])
    if not sys.argv[1:]:
        plot(points | {"newsift": on_test_streams("newsift", labelled.sift)})
