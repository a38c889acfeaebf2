"""Rebuilds every shipped model: `python -m newsift.training.rebuild`, from the root of the source."""

from collections.abc import Sequence
from pathlib import Path

import click

from newsift.classifier.cnn import Cnn
from newsift.classifier.facts import checker
from newsift.classifier.model import Line, Manifest, RowBuilder
from newsift.classifier.thesaurus import MODELS
from newsift.text.analysis import Analyser
from newsift.training import fact_model
from newsift.training.case_files import read_cases
from newsift.training.cases import Case
from newsift.training.constructed import constructed_cases
from newsift.training.corpora import Corpora
from newsift.training.distil import distil_static_vectors
from newsift.training.fit import Example, Schedule, fit
from newsift.training.furniture_model import train_furniture
from newsift.training.novelty_model import calibrated, examples_of, overlap_of, save_model

SEED = 0
_SCHEDULE = Schedule(epochs=2, learning_rate=1e-3, batch_size=64, weight_decay=2.0, anneal=True)
_LABEL_NOISE = 0.1
_TRUST_IN_COVERAGE = 0.7
_BY_COVERAGE = Line(-12, 12 * 0.68)


def softened(cases: Sequence[Case], rows: RowBuilder) -> list[Example]:
    """Constructed labels are right only as a rule. On real text, word coverage says how far to trust one."""
    analyse, examples = Analyser(), []
    for case, example in zip(cases, examples_of(cases, rows), strict=True):
        label = example.label
        if not case.event.startswith("statements"):
            coverage = float(overlap_of(case, analyse).sentence_coverage.mean())
            label += _TRUST_IN_COVERAGE * (_BY_COVERAGE(coverage) - label)
        examples.append(example._replace(label=label + _LABEL_NOISE * (0.5 - label), weight=1.0))
    return examples


def fit_novelty(examples: Sequence[Example]) -> Cnn:
    return fit(examples, _SCHEDULE, SEED)


def _novelty(corpora: Corpora) -> None:
    rows = RowBuilder(Manifest())
    network = fit_novelty(softened(constructed_cases(corpora, SEED), rows))
    labelled = read_cases([corpora.data / "tap-dlnd.jsonl.gz"])
    save_model(network, calibrated(network, labelled, examples_of(labelled, rows)), MODELS)


def _facts(corpora: Corpora) -> None:
    written = corpora.written()
    network = fact_model.fit_facts(
        list(fact_model.written_examples(written, SEED)),
        list(fact_model.edited_examples(written, SEED)),
        list(fact_model.nli_examples(corpora, SEED)),
        SEED,
    )
    network.save(checker.WEIGHTS)


_STEPS = {
    "vectors": lambda corpora: distil_static_vectors(SEED),
    "furniture": train_furniture,
    "novelty": _novelty,
    "facts": _facts,
}


@click.command()
@click.argument("only", nargs=-1, type=click.Choice(list(_STEPS)))
@click.option(
    "--data", envvar="NEWSIFT_DATA", default="../shared/data", type=click.Path(exists=True, path_type=Path)
)
def main(only: tuple[str, ...], data: Path) -> None:
    corpora = Corpora(data, Path("corpus"))
    for name in only or _STEPS:
        click.echo(f"Building {name}", err=True)
        _STEPS[name](corpora)


if __name__ == "__main__":
    main()
