"""Rebuilds the shipped models: `python -m recipes [STEP]...`, from the root of the source.

What a step has finished is kept in the work folder, so a stopped run goes on where it was.
"""

import logging
import shutil
from pathlib import Path
from random import Random

import click

from newsift.classifier.model import MANIFEST, MODELS, WEIGHTS
from newsift.encoder import reader
from newsift.encoder.pairs import token_ids
from recipes import (
    furniture,
    gist_vectors,
    glance,
    gloss,
    inputs,
    judge,
    news_weights,
    reader_pairs,
    static_vectors,
    stories,
)
from recipes.reader_export import export
from recipes.reader_fit import fine_tune
from recipes.reader_start import starting_point

_ROUNDS = (
    (reader_pairs.first_round, lambda done: 1 - 0.4 * done),
    (reader_pairs.second_round, lambda done: 0.6 * (1 - done)),
    (reader_pairs.third_round, lambda done: 0.4 * (1 - done)),
    (reader_pairs.last_round, lambda done: 0.2 * (1 - done)),
)
"""Each with its share of the learning rate, for the share of the round that is done."""


def _reader(data: Path, work: Path) -> None:
    tokenizer, network = starting_point(data)
    for number, (lessons, pace) in enumerate(_ROUNDS):
        fine_tune(network, tokenizer, lessons(data, Random(number)), pace, work / f"reader-{number + 1}.pt")
    tokenizer.save(str(reader.VOCABULARY), pretty=False)
    samples = Random(0).sample(reader_pairs.second_round(data, Random(0)), 120)
    export(network, [token_ids(tokenizer, each.pair) for each in samples], reader.WEIGHTS)


def _judge(data: Path, work: Path) -> None:
    furniture.build(whole=False)
    try:
        items = judge.all_items(data, work, reader.Reader())
    finally:
        furniture.build()
    judge.build_into(work / "judge", items, judge.label_counts(data))
    for name in (MANIFEST, f"{WEIGHTS}.npz", f"{WEIGHTS}.onnx"):
        shutil.copy(work / "judge" / name, MODELS)


_STEPS = {
    "vectors": lambda data, work: static_vectors.build(),
    "gist": lambda data, work: gist_vectors.build(data),
    "gloss": gloss.build,
    "weights": lambda data, work: news_weights.build(data),
    "reader": _reader,
    "judge": _judge,
    "glance": lambda data, work: glance.build(data),
    "stories": lambda data, work: stories.build(data),
}


@click.command()
@click.argument("steps", nargs=-1, type=click.Choice(list(_STEPS)))
@click.option(
    "--data", envvar="NEWSIFT_DATA", default="../shared/data", type=click.Path(exists=True, path_type=Path)
)
@click.option("--work", default="build/models", type=click.Path(path_type=Path))
def main(steps: tuple[str, ...], data: Path, work: Path) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("recipes").setLevel(logging.INFO)
    work.mkdir(parents=True, exist_ok=True)
    for name in steps or _STEPS:
        if steps or not (work / f"{name}.done").exists():
            click.echo(f"Building {name}", err=True)
            _STEPS[name](data, work)
            inputs.note(name)
            (work / f"{name}.done").touch()


if __name__ == "__main__":
    main()
