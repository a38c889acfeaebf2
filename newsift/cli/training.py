"""The commands that train and measure models. Those that need torch look for it before they load it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from newsift.classifier.model import MODELS
from newsift.classifier.rdv import VARIANTS
from newsift.cli import WithSettings, a_folder, main
from newsift.cli.options import existing, settings_from
from newsift.cli.output import plain, refusals, say, show
from newsift.encoder.device import resolve_device
from newsift.encoder.extras import require_extra
from newsift.errors import InputError
from newsift.training.cases import read_cases, read_learnable
from newsift.training.evaluation import report, with_interval
from newsift.training.paper.tables import PUBLISHED, render
from newsift.training.staging import staged

_VARIANTS = click.Choice([*VARIANTS, "rdv-se-coverage"], case_sensitive=False)
_TABLE = click.Path(exists=True, dir_okay=False, path_type=Path)
_MEASURES = {
    "macro_f1": "macro F1",
    "auc": "AUC",
    "novel_delivered": "novel articles delivered",
    "repeats_held_back": "repeats held back",
}
_cases = click.argument("paths", metavar="CASES...", nargs=-1, required=True, type=existing)
_out = click.option("--out", required=True, type=a_folder, help="The folder to write.")
_seed = click.option("--seed", default=0, show_default=True, type=click.IntRange(0, 2**32 - 1))


@main.command(context_settings={"show_default": True})
@click.argument("paths", metavar="[CASES]...", nargs=-1, type=existing)
@_out
@click.option("--variant", type=_VARIANTS, help="Train it from scratch. All but the last are the paper's.")
@click.option("--encoder", help="minilm, static, a BiLSTM's folder, or a sentence-transformers model.")
@click.option("--from", "start", metavar="shipped|DIR", help="The model to train further.")
@click.option("--epochs", type=click.IntRange(1), help="[default: 250 for a variant, 10 to train further]")
@click.option("--keep-aside", default=0.2, type=click.FloatRange(0, 0.5), help="The share to test on.")
@_seed
def train(paths: tuple[Path, ...], out: Path, variant: str | None, encoder: str | None, **given: Any) -> None:
    """Train a novelty model on labelled cases.

    CASES are JSON Lines files or a TAP-DLND folder; without them, the state folder's feedback is used.
    With neither --variant nor --encoder, the shipped model is trained further.
    """
    require_extra("training", "torch", "sklearn", "onnx", "onnxscript")
    settings = settings_from(given)
    if not (paths or settings.state_folder.exists()):
        raise click.UsageError(f"name the CASES to train on; there is no folder {settings.state_folder}")
    cases = read_learnable(paths or [settings.state_folder], refusals(), say)
    from newsift.training.train import afresh, further, train_and_measure

    if (start := given["start"] or given["model"]) or not (variant or encoder):
        recipe = further(MODELS if start in ("shipped", None) else Path(start), variant, encoder)
    else:
        recipe = afresh(variant, encoder or "minilm")
    if given["epochs"]:
        recipe = recipe._replace(schedule=recipe.schedule._replace(epochs=given["epochs"]))
    figures = train_and_measure(cases, recipe, out, settings, given["keep_aside"], given["seed"], say)
    show(figures, _before_and_after)
    if figures["after"] and figures["after"]["macro_f1"] < figures["before"]["macro_f1"]:
        say("On the cases kept aside, the new model does worse than the one before.")
    say(f"Wrote {out}. See what it would change with `newsift replay --model {out}`.")


@main.command()
@_cases
def evaluate(paths: tuple[Path, ...], **given: Any) -> None:
    """Measure the shipped model, or --model, on labelled cases."""
    if not (cases := read_cases(paths, refusals())):
        raise InputError(f"{', '.join(map(str, paths))}: there is no case to evaluate")
    show(report(cases, settings_from(given)), _evaluation)


@main.command(context_settings={"show_default": True})
@_cases
@click.option("--only", multiple=True, type=click.Choice(list(PUBLISHED)), help="One model; may be repeated.")
@click.option("--encoder", default="minilm", help="As for `newsift train`.")
@click.option("--epochs", default=250, type=click.IntRange(1))
@click.option("--folds", default=10, type=click.IntRange(2))
@_seed
@click.option("--json", "as_json", is_flag=True, help="Print JSON, not tables.")
def reproduce(paths: tuple[Path, ...], only: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Cross-validate the novelty paper's models, and print its tables beside the results."""
    require_extra("training", "torch", "sklearn")
    from newsift.training.paper.experiment import cross_validate

    cases = read_learnable(paths, refusals(), say)
    plan = {name: given[name] for name in ("encoder", "epochs", "folds", "seed")}
    figures = cross_validate(cases, only or tuple(PUBLISHED), settings_from(given), say, **plan)
    click.echo(json.dumps(figures) if as_json else render(figures))


@main.group("encoder", cls=WithSettings, context_settings={"show_default": True})
def encoder_commands() -> None:
    """Train the novelty paper's sentence encoder."""


@encoder_commands.command("train")
@click.argument("paths", metavar="PAIRS...", nargs=-1, required=True, type=existing)
@_out
@click.option("--width", default=2048, type=click.IntRange(2, 16_384), help="Of a sentence vector.")
@click.option("--epochs", default=10, type=click.IntRange(1))
@click.option("--word-vectors", type=_TABLE, help="A file such as GloVe's, in place of the shipped ones.")
@_seed
def train_encoder(paths: tuple[Path, ...], out: Path, width: int, epochs: int, **given: Any) -> None:
    """Train a max-pooled BiLSTM on sentence pairs: SNLI's folder or files, or JSON Lines."""
    if width % 2:
        raise click.BadParameter("it must be even, half for each direction", param_hint="--width")
    require_extra("training", "torch")
    from newsift.training.paper.bilstm import train_bilstm
    from newsift.training.paper.nli_pairs import read_splits

    device, splits = resolve_device(settings_from(given).device), read_splits(paths, refusals())
    vectors, seed = given["word_vectors"], given["seed"]
    with staged(out) as folder:
        figures = train_bilstm(splits, folder, width, epochs, vectors, seed, device, say)
    show(figures, _accuracies)
    say(f"Wrote {out}. Use it with: newsift train CASES --variant rdv-se --encoder {out} --out MODEL")


def _measures(*reports: dict[str, Any]) -> Iterator[str]:
    for name, label in _MEASURES.items():
        if reports[0][name] is not None:
            cells = (f"{with_interval(each[name], each['intervals'].get(name)):<24}" for each in reports)
            yield f"{label:<26}{''.join(cells)}".rstrip()


def _before_and_after(figures: dict[str, Any]) -> Iterator[str]:
    yield "Trained on {trained_on:,} cases, and kept {kept_aside:,} aside.".format(**figures)
    if figures["after"]:
        yield from (f"{'':<26}{'before':<24}after", *_measures(figures["before"], figures["after"]))


def _evaluation(figures: dict[str, Any]) -> Iterator[str]:
    yield "{cases} cases in {events} events; 95% intervals in brackets".format(**figures)
    yield from _measures(figures)
    for kind, each in figures["kinds"].items():
        yield f"  {plain(kind):<24}{each['right']} of {each['cases']} right"


def _accuracies(figures: dict[str, Any]) -> Iterator[str]:
    yield "{width} wide; {parameters:,} trained weights and {words:,} word vectors".format(**figures)
    yield "trained on {pairs:,} pairs; epoch {best_epoch} was kept".format(**figures)
    for name, each in {"development pairs": figures["dev"], **figures["test"]}.items():
        yield f"accuracy {each['accuracy']:.3f} on {plain(name)} ({each['pairs']:,})"
