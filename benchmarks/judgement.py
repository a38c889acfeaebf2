"""What newsift really delivers: `python -m benchmarks.judgement [PART]...`.

The parts `tap-dlnd` and `ablation` need the work folder that `python -m recipes judge` leaves.
"""

import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks import labelled
from newsift import Settings
from newsift.classifier import reading
from newsift.classifier.rows import VECTOR_WIDTH
from newsift.encoder.reader import shared_reader
from newsift.training.evaluation import judge_cases

WORK = Path("build/models")
THRESHOLDS = (0.15, 0.35, 0.6, 0.85)
_RDV = 3 * VECTOR_WIDTH
ABLATIONS = {
    "cross-encoder": slice(reading.COLUMNS),
    "word evidence": slice(reading.COLUMNS, -_RDV),
    "RDV-SE": slice(-_RDV, None),
}


def on_streams(name, settings):
    paths = labelled.streams("test")
    counts = (labelled.count(path, labelled.sift(labelled.articles_in(path), settings)) for path in paths)
    labelled.show_counts(name, sum(counts, Counter()))


def on_cases(name, cases, settings=None):
    labelled.show_cases(name, cases, [each.deliver for each in judge_cases(cases, settings or Settings())])


def streams():
    total, pairs, novelties, started = Counter(), shared_reader(None).pairs_read, [], time.process_time()
    for path in labelled.streams("test"):
        verdicts = labelled.sift(labelled.articles_in(path))
        labelled.show_counts(path.name, counts := labelled.count(path, verdicts))
        total.update(counts)
        rows = zip(labelled.scoring().read(path), verdicts, strict=True)
        novelties += [
            (each.novelty, row["label"] != "repeat") for row, each in rows if row["label"] != "angle"
        ]
    labelled.show_counts("all", total)
    print(f"  {dict(total)}")
    pairs = shared_reader(None).pairs_read - pairs
    seconds = time.process_time() - started
    print(f"  an item costs {pairs / total['items']:.2f} pairs, {seconds / total['items']:.4f} CPU seconds")
    novelty, is_news = np.array(novelties).T
    for low, high in zip((0, *THRESHOLDS), (*THRESHOLDS, 1.01), strict=True):
        band = is_news[(low <= novelty) & (novelty < high)]
        print(f"  novelty from {low}: {len(band)} items, {band.mean():.1%} of them news")


def languages():
    total = Counter()
    for path in labelled.streams("test", english=False):
        labelled.show_counts(
            path.name, counts := labelled.count(path, labelled.sift(labelled.articles_in(path)))
        )
        total.update(counts)
    labelled.show_counts("all", total)


def dial():
    for threshold in THRESHOLDS:
        on_streams(f"threshold {threshold}", Settings(channels={"default": {"threshold": threshold}}))


def edits():
    on_cases("edits", labelled.edits("test"))


def developments():
    on_cases("developments", labelled.developments("report"))


def tap_dlnd():
    from recipes.judge import FOLDS, fold

    cases, delivered = [], []
    for number in range(FOLDS):
        own = [case for case in labelled.tap_dlnd() if fold(case.event, []) == number]
        cases += own
        delivered += [
            each.deliver for each in judge_cases(own, Settings(model=WORK / f"judge/fold-{number}"))
        ]
    labelled.show_cases("by event", cases, delivered)


def templates():
    for path in sorted((labelled.DATA / "templates").iterdir()):
        verdicts = labelled.sift(labelled.articles_in(path))
        print(
            f"  {path.name}: {sum(not each.deliver for each in verdicts)} of {len(verdicts)} hidden",
            flush=True,
        )


def wire():
    articles, firsts = labelled.wire_sample()
    verdicts = labelled.sift(articles)
    for hidden in (verdicts[at] for at in firsts if not verdicts[at].deliver):
        print(f"    {hidden.article.title}  <=  {hidden.sources[0].title}")
    print(f"  {sum(not each.deliver for each in verdicts)} of {len(verdicts)} held back")
    print(f"  {sum(not verdicts[at].deliver for at in firsts)} of {len(firsts)} first reports hidden")


def ablation():
    """Each model is trained, and has its threshold set, as the shipped one is."""
    from recipes import judge

    for name, columns in ABLATIONS.items():
        if not ((folder := WORK / f"without {name}") / "model.json").exists():
            items = judge.all_items(labelled.DATA, WORK, shared_reader(None))
            judge.build_into(folder, items, judge.label_counts(labelled.DATA), columns)
        on_streams(f"without {name}", Settings(model=folder))


PARTS = {
    each.__name__.replace("_", "-"): each
    for each in (streams, languages, edits, developments, tap_dlnd, templates, wire, dial, ablation)
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        print(part)
        PARTS[part]()
