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
from recipes import furniture, gist_vectors, gloss, judge, reader_pairs, static_vectors, stories
from recipes.reader_export import export
from recipes.reader_fit import fine_tune
from recipes.reader_start import starting_point


def _reader(data: Path, work: Path) -> None:
    tokenizer, network = starting_point(data)
    first = reader_pairs.first_round(data, Random(0))
    fine_tune(network, tokenizer, first, lambda done: 1 - 0.4 * done, work / "reader-1.pt")
    second = reader_pairs.second_round(data, Random(1))
    fine_tune(network, tokenizer, second, lambda done: 0.7 * (1 - done), work / "reader-2.pt")
    third = reader_pairs.third_round(data, Random(2))
    fine_tune(network, tokenizer, third, lambda done: 0.7 * (1 - done), work / "reader-3.pt")
    tokenizer.save(str(reader.VOCABULARY), pretty=False)
    export(network, reader.WEIGHTS)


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
    "reader": _reader,
    "judge": _judge,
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
            (work / f"{name}.done").touch()


if __name__ == "__main__":
    main()
