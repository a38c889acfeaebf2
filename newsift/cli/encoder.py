"""`newsift encoder`: the novelty paper's BiLSTM."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from newsift.cli.options import existing, out_folder, random_seed, settings_from, shared_options
from newsift.cli.summary import going_on_past_refusals, say
from newsift.cli.terminal import plain


@click.group("encoder")
def command() -> None:
    """Train the novelty paper's sentence encoder."""


@command.command()
@click.argument("paths", metavar="PAIRS...", nargs=-1, required=True, type=existing)
@out_folder
@click.option(
    "--width", default=2048, show_default=True, type=click.IntRange(2, 16_384), help="Of a sentence vector."
)
@click.option("--epochs", default=10, show_default=True, type=click.IntRange(1))
@click.option(
    "--word-vectors",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A text file such as GloVe's.  [default: the shipped vectors]",
)
@random_seed
@shared_options
def train(
    paths: tuple[Path, ...],
    out: Path,
    width: int,
    epochs: int,
    word_vectors: Path | None,
    seed: int,
    **shared: Any,
) -> None:
    """Train a max-pooled BiLSTM on sentence pairs: SNLI's folder or files, or JSON Lines."""
    from newsift.encoder.extras import require_extra

    if width % 2:
        raise click.BadParameter("it must be even, half for each direction", param_hint="--width")
    require_extra("training", "torch")
    from newsift.encoder.device import resolve_device
    from newsift.training.paper.bilstm import Plan, train_bilstm
    from newsift.training.paper.nli_pairs import read_splits
    from newsift.training.staging import staged

    plan = Plan(width, epochs, word_vectors, seed, resolve_device(settings_from(shared).device))
    with going_on_past_refusals() as refusals:
        splits = read_splits(paths, refusals)
        with staged(out) as folder:
            encoder, figures = train_bilstm(splits, plan, say)
            encoder.save(folder)
        click.echo(_readable(figures) if sys.stdout.isatty() else json.dumps(figures))
        say(f"Wrote {out}. Use it with: newsift train CASES --variant rdv-se --encoder {out} --out MODEL")


def _readable(figures: dict[str, Any]) -> str:
    tests = {"development pairs": figures["dev"], **figures["test"]}
    return "\n".join(
        [
            "{width} wide; {parameters:,} trained weights and {words:,} word vectors".format(**figures),
            "trained on {pairs:,} pairs; epoch {best_epoch} was kept".format(**figures),
            *(
                f"accuracy {each['accuracy']:.3f} on {plain(name)} ({each['pairs']:,})"
                for name, each in tests.items()
            ),
        ]
    )
