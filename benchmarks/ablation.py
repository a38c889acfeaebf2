"""What each part of the two networks is worth: `python -m benchmarks.ablation [novelty] [facts]`."""

import sys

import numpy as np

from benchmarks.judgement import DATA, ROOT, show
from benchmarks.teacher import taught_examples
from newsift.classifier.evidence import COLUMNS
from newsift.classifier.model import Manifest, RowBuilder
from newsift.encoder.minilm import OnnxMiniLM
from newsift.text.analysis import Analyser
from newsift.training import fact_model
from newsift.training.case_files import read_cases
from newsift.training.constructed import constructed_cases
from newsift.training.corpora import Corpora, fold_of
from newsift.training.fit import Schedule, fit
from newsift.training.novelty_model import examples_of, fit_line, overlap_of
from newsift.training.rebuild import SEED, fit_novelty, softened
from newsift.training.scores import Answer, measure

CORPORA = Corpora(DATA, ROOT / "corpus")


def calibrated_by_event(logits, examples):
    answers = []
    for event in dict.fromkeys(each.event for each in examples):
        pairs = list(zip(logits, examples, strict=True))
        line = fit_line(*zip(*(pair for pair in pairs if pair[1].event != event), strict=True))
        answers += [
            Answer(event, each.label, line(logit), line(logit) >= 0.5, line(logit) >= 0.35)
            for logit, each in pairs
            if each.event == event
        ]
    return answers


def novelty():
    """The CNN alone, on each TAP-DLND case's three sources."""
    cases, rows = read_cases([DATA / "tap-dlnd.jsonl.gz"]), RowBuilder(Manifest())
    constructed = constructed_cases(CORPORA, SEED)[::2]
    training, labelled = softened(constructed, rows), examples_of(cases, rows)
    groups = np.array([group for group, names in COLUMNS.items() for _ in names])
    groups = np.append(groups, ["RDV-SE vectors"] * (labelled[0].rows.shape[1] - len(groups)))
    kept = {"as shipped": groups != ""} | {f"no {group}": groups != group for group in dict.fromkeys(groups)}
    for name, mask in (kept | {"RDV-SE vectors alone": groups == "RDV-SE vectors"}).items():
        network = fit_novelty([each._replace(rows=each.rows[:, mask]) for each in training])
        show(name, calibrated_by_event(network.logits([each.rows[:, mask] for each in labelled]), labelled))

    network = fit_novelty([each._replace(weight=1.0) for each in examples_of(constructed, rows)])
    show(
        "labels as constructed",
        calibrated_by_event(network.logits([each.rows for each in labelled]), labelled),
    )

    def with_best_sentence(case, analyse=Analyser()):  # noqa: B008
        overlap = overlap_of(case, analyse)
        return np.c_[rows(overlap), 4 * overlap.likeness.max(1) - 2]

    pairs = zip(constructed, training, strict=True)
    network = fit_novelty([each._replace(rows=with_best_sentence(case)) for case, each in pairs])
    show(
        "plus best sentence",
        calibrated_by_event(network.logits(list(map(with_best_sentence, cases))), labelled),
    )

    logits = np.zeros(len(labelled))
    for fold in range(4):
        own = np.array([fold_of(each.event, 4) == fold for each in labelled])
        rest = [each for each, inside in zip(labelled, own, strict=True) if not inside]
        network = fit(rest, Schedule(epochs=3, anneal=True), SEED, start=fit_novelty(training))
        logits[own] = network.logits([each.rows for each in labelled])[own]
    show(
        "tuned on TAP-DLND",
        [Answer(e.event, e.label, x, x >= 0, x >= -0.62) for e, x in zip(labelled, logits, strict=True)],
    )


def facts():
    """AUC on the statements of a fifth of the written events, kept out of training."""
    written = CORPORA.written()
    events = [each for each in written if fold_of(each.event, 5)]
    kept_out = [each for each in written if not fold_of(each.event, 5)]
    test = list(fact_model.written_examples(kept_out, SEED))
    own, edits = (
        list(fact_model.written_examples(events, SEED)),
        list(fact_model.edited_examples(events, SEED)),
    )
    pairs = list(fact_model.nli_examples(CORPORA, SEED))

    def auc(labelled, scores):
        return measure(
            [Answer("", label, score, True, True) for label, score in zip(labelled, scores, strict=True)]
        )["auc"]

    for name, parts in {
        "as shipped": lambda: (own, edits, pairs),
        "written statements alone": lambda: (own, [], []),
        "plus an NLI teacher": lambda: (own + taught_examples(CORPORA, SEED), edits, pairs),
    }.items():
        network = fact_model.fit_facts(*parts(), SEED)
        print(
            f"  {name}: AUC {auc([e.label for e in test], network.logits([e.rows for e in test]))}",
            flush=True,
        )
        if name == "as shipped":
            labels, plain, helped = zip(*_with_minilm(network, kept_out), strict=True)
            print(f"  English, without and with MiniLM: AUC {auc(labels, plain)}, {auc(labels, helped)}")


def _with_minilm(network, events):
    from newsift.classifier.facts.checker import second_opinion

    encoder, analyse = OnnxMiniLM(), Analyser()
    for _, article, statements in events:
        for tag in ("H=", "H+", "S=", "S+") if analyse(article).language == "en" else ():
            for sentence in statements[tag]:
                if claim := fact_model.claim_of(sentence, analyse(article), headline=tag[0] == "H"):
                    logit = float(network.logits([claim.rows()])[0])
                    now, was = encoder.encode([sentence, claim.nearest])
                    yield (
                        tag[1] == "+",
                        logit,
                        logit + second_opinion(float(now @ was), claim.alignment.likeness),
                    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("novelty", "facts"):
        print(part)
        {"novelty": novelty, "facts": facts}[part]()
