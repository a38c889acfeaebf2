"""How well newsift judges, beside its peers: `python -m benchmarks.judgement [PART]...`."""

import os
import re
import shutil
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import peers
from newsift import Article, NoveltyFilter, Settings
from newsift.classifier.model import WEIGHTS, Manifest, RowBuilder
from newsift.classifier.network import open_network
from newsift.classifier.thesaurus import MODELS
from newsift.feeds.files import read_articles
from newsift.text.analysis import Analyser
from newsift.training.case_files import read_cases
from newsift.training.evaluation import answers_of, judge_cases
from newsift.training.novelty_model import calibrated, examples_of
from newsift.training.scores import b_cubed_f1, intervals, measure

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("NEWSIFT_DATA", ROOT.parent / "shared" / "data"))
analyse = Analyser()


def show(name, answers):
    spans = intervals(answers)
    cells = (f"{k} {v:.3f} {spans.get(k, '')}" for k, v in measure(answers).items() if v is not None)
    print(f"  {name:<22} n={len(answers)}", *cells, sep="  ", flush=True)


def peer_scores(score, cases):
    return [score(analyse(case.article), [analyse(each) for each in case.sources]) for case in cases]


def cross_validated(cases):
    """The CNN never trains on these cases. Each event is judged with a calibration from the others."""
    examples, network = examples_of(cases, RowBuilder(Manifest())), open_network(MODELS / WEIGHTS, None)
    answers = []
    with TemporaryDirectory() as folder:
        shutil.copy(MODELS / f"{WEIGHTS}.onnx", folder)
        for event in dict.fromkeys(case.event for case in cases):
            rest = [pair for pair in zip(cases, examples, strict=True) if pair[0].event != event]
            calibrated(network, *zip(*rest, strict=True)).write(Path(folder))
            own = [case for case in cases if case.event == event]
            answers += answers_of(own, judge_cases(own, Settings(model=folder)))
    return answers


def tap_dlnd():
    cases = read_cases([DATA / "tap-dlnd.jsonl.gz"])
    answers = cross_validated(cases)
    show("newsift", answers)
    for name, score in peers.PEERS.items():
        show(name, peers.cross_validated(peer_scores(score, cases), cases))
    for low in (0, 0.25, 0.5, 0.75):
        band = [each for each in answers if low <= each.score < low + 0.25 + (low == 0.75)]
        said, true = np.mean([each.score for each in band]), np.mean([each.novel for each in band])
        print(f"  novelty from {low}: n={len(band)}, mean {said:.2f}, novel {true:.2f}")


def form_of(case):
    target = analyse(case.article)
    return (
        "Chinese"
        if target.language == "zh"
        else ("headline", "teaser", "teaser", "full text")[min(len(target.sentences) - 1, 3)]
    )


def developments():
    tuning = read_cases([ROOT / "corpus/developments-tune.jsonl"])
    for path in (ROOT / "corpus/developments-report.jsonl", DATA / "developments.jsonl"):
        print(f" {path.name}")
        cases = read_cases([path])
        answers = answers_of(cases, judge_cases(cases, Settings()))
        show("newsift", answers)
        for form in sorted(set(map(form_of, cases))):
            show(
                f" {form}",
                [answer for case, answer in zip(cases, answers, strict=True) if form_of(case) == form],
            )
        for name, score in peers.PEERS.items():
            threshold = peers.tuned_threshold(peer_scores(score, tuning), tuning)
            show(name, peers.answers_at(threshold, peer_scores(score, cases), cases))


def ecb_stream(split, seed):
    articles = [each for each in read_articles(DATA / "ecbplus.jsonl.gz") if each.extra["split"] == split]
    Random(seed).shuffle(articles)
    return articles, [each.extra["event"] for each in articles]


def story_figures(seed):
    """B-cubed F1, and how many events' first articles were held back."""
    articles, events = ecb_stream("test", seed)
    with NoveltyFilter() as novelty_filter:
        verdicts = novelty_filter.sift(articles)
    hidden = sum(not verdicts[events.index(event)].deliver for event in set(events))
    return b_cubed_f1(events, [verdict.story for verdict in verdicts]), hidden


def linked(score, split):
    """For a threshold, B-cubed F1 when each article joins its best predecessor's story."""
    articles, events = ecb_stream(split, 0)
    texts = list(map(analyse, articles))
    rows = [[score(text, [other]) for other in texts[:at]] for at, text in enumerate(texts)]

    def f1(threshold):
        stories = []
        for at, row in enumerate(rows):
            stories.append(stories[np.argmax(row)] if row and max(row) >= threshold else at)
        return b_cubed_f1(events, stories)

    return f1


def stories():
    for seed in range(5):
        print(
            "  newsift, order {}: B-cubed F1 {:.3f}, first articles held back {}".format(
                seed, *story_figures(seed)
            )
        )
    for name, score in peers.PEERS.items():
        threshold = max(np.arange(0.05, 0.8, 0.01), key=linked(score, "dev"))
        print(f"  {name}, order 0: B-cubed F1 {linked(score, 'test')(threshold):.3f}")


def first_reports(articles: list[Article]):
    """The places of articles whose headline has a ticker that no earlier article has."""
    known, places = set(), []
    for at, article in enumerate(articles):
        if set(re.findall(r"<([A-Z.]+)>", article.title)) - known:
            places.append(at)
        known.update(re.findall(r"<([A-Z.]+)>", f"{article.title} {article.text}"))
    return places


def wire():
    articles = list(read_articles(DATA / "reuters21578.jsonl.gz", lambda error: None))
    with NoveltyFilter() as novelty_filter:
        verdicts = novelty_filter.sift(articles)
    firsts, by_id = first_reports(articles), {each.id: each for each in articles}
    print(f"  held back: {sum(not each.deliver for each in verdicts)} of {len(verdicts)}")
    print(f"  newsift: {sum(not verdicts[at].deliver for at in firsts)} of {len(firsts)} first reports held")
    # The peers get the sources that newsift recalled, and thresholds tuned on TAP-DLND.
    cases = read_cases([DATA / "tap-dlnd.jsonl.gz"])
    for name, score in peers.PEERS.items():
        threshold = peers.tuned_threshold(peer_scores(score, cases), cases)
        recalled = ((articles[at], [by_id[s.id] for s in verdicts[at].sources]) for at in firsts)
        held = sum(score(analyse(a), list(map(analyse, own))) >= threshold for a, own in recalled if own)
        print(f"  {name}: {held}")


PARTS = {"tap-dlnd": tap_dlnd, "developments": developments, "stories": stories, "wire": wire}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        print(part)
        PARTS[part]()
