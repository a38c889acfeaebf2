"""`newsift evaluate`: measures a model on labelled cases."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from newsift.cli.options import existing, settings_from, shared_options
from newsift.cli.summary import going_on_past_refusals
from newsift.cli.terminal import plain
from newsift.errors import InputError

MEASURE_NAMES = {
    "macro_f1": "macro F1",
    "auc": "AUC",
    "novel_delivered": "novel articles delivered",
    "repeats_held_back": "repeats held back",
}


@click.command("evaluate")
@click.argument("paths", metavar="CASES...", nargs=-1, required=True, type=existing)
@shared_options
def command(paths: tuple[Path, ...], **shared: Any) -> None:
    """Measure the shipped model, or --model, on labelled cases."""
    from newsift.training.case_files import read_cases
    from newsift.training.evaluation import answers_of, judge_cases, report

    with going_on_past_refusals() as refusals:
        if not (cases := read_cases(paths, refusals)):
            raise InputError(f"{', '.join(map(str, paths))}: there is no case to evaluate")
        figures = report(cases, answers_of(cases, judge_cases(cases, settings_from(shared))))
        click.echo(_readable(figures) if sys.stdout.isatty() else json.dumps(figures))


def _readable(figures: dict[str, Any]) -> str:
    lines = [f"{figures['cases']} cases in {figures['events']} events"]
    for name, label in MEASURE_NAMES.items():
        if figures[name] is not None:
            interval = figures["intervals"].get(name)
            lines.append(
                f"{label:<26}{figures[name]:.3f}"
                + ("  (95%: {:.2f} to {:.2f})".format(*interval) if interval else "")
            )
    lines += [
        f"  {plain(kind):<24}{each['right']} of {each['cases']} right"
        for kind, each in figures["kinds"].items()
    ]
    return "\n".join(lines)
