"""`newsift train`: a novelty model from labelled cases."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from newsift.cli.evaluate import MEASURE_NAMES
from newsift.cli.options import (
    DEFAULT_STATE,
    existing,
    out_folder,
    random_seed,
    settings_from,
    shared_options,
)
from newsift.cli.summary import going_on_past_refusals, say
from newsift.training.paper.tables import PUBLISHED, with_interval


@click.command("train")
@click.argument("paths", metavar="[CASES]...", nargs=-1, type=existing)
@out_folder
@click.option(
    "--variant",
    type=click.Choice(
        [*(name for name in PUBLISHED if name.startswith("rdv")), "rdv-se-coverage"], case_sensitive=False
    ),
    help="Train this variant from scratch. All but the last are the paper's.",
)
@click.option(
    "--encoder",
    metavar="NAME",
    help="minilm, static, a BiLSTM's folder, or a sentence-transformers name or folder.",
)
@click.option("--from", "start", metavar="shipped|DIR", help="The model to train further.")
@click.option(
    "--epochs", type=click.IntRange(1), help="[default: 250 for a variant, 10 when training further]"
)
@click.option(
    "--keep-aside",
    default=0.2,
    show_default=True,
    type=click.FloatRange(0, 0.5),
    help="The share of cases, in whole events, to test on and not learn from.",
)
@random_seed
@shared_options
def command(
    paths: tuple[Path, ...],
    out: Path,
    variant: str | None,
    encoder: str | None,
    start: str | None,
    epochs: int | None,
    keep_aside: float,
    seed: int,
    **shared: Any,
) -> None:
    """Train a novelty model on labelled cases.

    CASES are JSON Lines files or a TAP-DLND folder; without them, the state folder's feedback is used.
    With neither --variant nor --encoder, the shipped model is trained further.
    """
    from newsift.encoder.extras import require_extra

    require_extra("training", "torch", "sklearn", "onnx", "onnxscript")
    from newsift.classifier.model import MODELS
    from newsift.training.case_files import read_cases
    from newsift.training.splits import usable

    settings = settings_from(shared)
    paths = paths or (settings.state or DEFAULT_STATE,)
    if not paths[0].exists():
        raise click.UsageError(f"name the CASES to train on; there is no state folder {paths[0]}")
    with going_on_past_refusals() as refusals:
        read = read_cases(paths, refusals)
        cases = usable(read, ", ".join(map(str, paths)))
        if len(cases) < len(read):
            say(f"{len(read) - len(cases):,} of the cases have no sources, and are left out.")
        from newsift.training.train import afresh, further, train_and_measure

        origin = MODELS if start == "shipped" else start or shared["model"]
        if origin or not (variant or encoder):
            recipe = further(Path(origin or MODELS), variant, encoder)
        else:
            recipe = afresh(variant, encoder or "minilm")
        if epochs:
            recipe = recipe._replace(schedule=recipe.schedule._replace(epochs=epochs))
        figures = train_and_measure(cases, recipe, out, settings, share_aside=keep_aside, seed=seed, say=say)
        click.echo(_readable(figures) if sys.stdout.isatty() else json.dumps(figures))
        if figures["after"] and figures["after"]["macro_f1"] < figures["before"]["macro_f1"]:
            say("On the cases kept aside, the new model does worse than the one before.")
        say(f"Wrote {out}. See what it would change with `newsift replay --model {out}`.")


def _readable(figures: dict[str, Any]) -> str:
    lines = ["Trained on {trained_on:,} cases, and kept {kept_aside:,} aside.".format(**figures)]
    if figures["after"]:
        lines.append(f"{'':<26}{'before':<24}after")
        for name, label in MEASURE_NAMES.items():
            if figures["after"][name] is not None:
                lines.append(
                    f"{label:<26}{_cell(figures['before'], name):<24}{_cell(figures['after'], name)}"
                )
    return "\n".join(lines)


def _cell(report: dict[str, Any], name: str) -> str:
    return with_interval(report[name], report["intervals"].get(name))
