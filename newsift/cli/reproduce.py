"""`newsift reproduce`: the novelty paper's tables beside our figures."""

import json
import math
from pathlib import Path
from typing import Any

import click

from newsift.cli.options import existing, random_seed, settings_from, shared_options
from newsift.cli.summary import going_on_past_refusals, say
from newsift.training.paper.tables import PUBLISHED, render


@click.command("reproduce")
@click.argument("paths", metavar="CASES...", nargs=-1, required=True, type=existing)
@click.option("--only", multiple=True, type=click.Choice(list(PUBLISHED)), help="One model; may be repeated.")
@click.option("--encoder", default="minilm", show_default=True, help="As for `newsift train`.")
@click.option("--epochs", default=250, show_default=True, type=click.IntRange(1))
@click.option("--folds", default=10, show_default=True, type=click.IntRange(2))
@random_seed
@click.option("--json", "as_json", is_flag=True, help="Print JSON, not tables.")
@shared_options
def command(
    paths: tuple[Path, ...],
    only: tuple[str, ...],
    encoder: str,
    epochs: int,
    folds: int,
    seed: int,
    as_json: bool,
    **shared: Any,
) -> None:
    """Cross-validate the novelty paper's models, and print its tables beside the results."""
    from newsift.encoder.extras import require_extra

    require_extra("training", "torch", "sklearn")
    from newsift.encoder.device import resolve_device
    from newsift.encoder.registry import identify, open_identified
    from newsift.training.case_files import read_cases
    from newsift.training.paper.experiment import Experiment
    from newsift.training.splits import usable

    settings = settings_from(shared)
    device = resolve_device(settings.device)
    with going_on_past_refusals() as refusals:
        cases = usable(read_cases(paths, refusals), ", ".join(map(str, paths)))
        identity = identify(encoder)
        opened = open_identified(
            identity, settings.encoder_dir, device if device == "cuda" else None, math.inf
        )
        experiment = Experiment(cases, opened, epochs, folds, seed, device)
        figures = {
            "cases": len(cases),
            "events": len({case.event for case in cases}),
            "encoder": identity.name,
            "epochs": epochs,
            "folds": {scheme: len(each) for scheme, each in experiment.folds.items()},
            "seed": seed,
            "models": {
                model: {"paper": PUBLISHED[model][1], **dict(experiment.run(model, say))}
                for model in only or PUBLISHED
            },
        }
        click.echo(json.dumps(figures) if as_json else render(figures))
