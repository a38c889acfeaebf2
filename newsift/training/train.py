"""Trains a novelty CNN on some of a user's cases, and measures it on the rest with the real filter."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import torch
from msgspec.structs import replace

from newsift.classifier.cnn import Cnn
from newsift.classifier.model import MODEL_FORMAT, WEIGHTS, Logistic, Manifest
from newsift.config import Settings
from newsift.encoder.device import resolve_device
from newsift.encoder.registry import Identity, identify, keep_copy, open_identified, recorded
from newsift.errors import ModelError
from newsift.training.cases import Case
from newsift.training.evaluation import report
from newsift.training.fit import Schedule, fit
from newsift.training.novelty_model import examples_of, save_model
from newsift.training.splits import keep_aside
from newsift.training.staging import staged

COVERAGE = "rdv-se-coverage"
_AFRESH = Schedule(epochs=30, learning_rate=1e-3, batch_size=16, weight_decay=2.0, anneal=True)
_FURTHER = Schedule(epochs=10, learning_rate=6e-4, batch_size=8, anneal=True)
"""Small steps, so that a few corrections do not undo what the model knows."""


class Recipe(NamedTuple):
    manifest: Manifest
    encoder: Identity
    schedule: Schedule
    start: Path | None = None
    """The model to train further."""


def afresh(variant: str | None, encoder: str) -> Recipe:
    """A named variant, or with no `variant`, the shipped kind."""
    identity = identify(encoder)
    manifest = Manifest(encoder=identity.name, encoder_revision=identity.revision)
    if variant in (None, COVERAGE):
        return Recipe(replace(manifest, reads=variant is None), identity, _AFRESH)
    return Recipe(replace(manifest, variant=variant, evidence=False), identity, Schedule())


def further(start: Path, variant: str | None, encoder: str | None) -> Recipe:
    """`variant` and `encoder`, if given, must be those of `start`."""
    manifest = Manifest.read(start)
    identity = recorded(manifest.encoder, manifest.encoder_revision, start)
    if encoder and identify(encoder)[:2] != identity[:2]:
        advice = "leave out --from to train a new model"
        raise ModelError(f"the starting model was trained with the encoder {identity.name}; {advice}")
    if variant and variant != _variant_of(manifest):
        raise ModelError(f"the starting model is not the variant {variant}; leave out --variant or --from")
    return Recipe(replace(manifest, format=MODEL_FORMAT), identity, _FURTHER, start)


def _variant_of(manifest: Manifest) -> str | None:
    return None if manifest.reads else COVERAGE if manifest.evidence else manifest.variant


def _calibrated(model: Path, line: Logistic) -> Cnn:
    """Folds the calibration into the last layer, so that training starts from the model's real answers.

    It is not fitted anew: corrections are mostly the model's mistakes, and would turn the curve upside down.
    """
    try:
        network = Cnn.load(model / WEIGHTS)
    except (OSError, EOFError, ValueError, KeyError, RuntimeError, BadZipFile) as error:
        raise ModelError(f"the weights in {model} are damaged: {error}") from error
    with torch.no_grad():
        network.output.weight.mul_(line.slope)
        network.output.bias.mul_(line.slope).add_(line.intercept)
    return network


def train_and_measure(
    cases: Sequence[Case],
    recipe: Recipe,
    out: Path,
    settings: Settings,
    share_aside: float,
    seed: int,
    say: Callable[[str], None],
) -> dict[str, Any]:
    """`before` is the starting model's report, or else the shipped one's. `out` may be the starting model."""
    learnt, aside = keep_aside(cases, share_aside, seed)
    by_event = {case.event for case in learnt}.isdisjoint(case.event for case in aside)
    if not by_event:
        say("No whole event can be spared, so single cases are kept aside. That flatters the new model.")
    device, manifest, epochs = resolve_device(settings.device), recipe.manifest, recipe.schedule.epochs
    gpu = device if device == "cuda" else None

    def progress(epoch: int, loss: float) -> None:
        if epoch == epochs or epoch % math.ceil(epochs / 25) == 0:  # 25 lines at most
            say(f"epoch {epoch} of {epochs}: loss {loss:.4f}")

    with staged(out, novelty_model=True) as folder:
        encoder = open_identified(recipe.encoder, settings.encoder_dir, gpu, math.inf)
        say(f"Encoding {len(learnt):,} cases")
        examples = examples_of(learnt, manifest, encoder, gpu)
        name = _variant_of(manifest) or "rdv-se with word evidence and the cross-encoder"
        say(f"Training {name} on {recipe.encoder.name}, {'further' if recipe.start else 'anew'}, on {device}")
        start = _calibrated(recipe.start, manifest.calibration) if recipe.start else None
        network = fit(examples, recipe.schedule, seed, start=start, device=device, on_epoch=progress)
        keep_copy(recipe.encoder, folder)
        save_model(network, manifest.with_calibration_folded_in(), folder)
        old, new = settings.replace(model=recipe.start), settings.replace(model=folder)
        reports = {"before": report(aside, old), "after": report(aside, new)} if aside else {}
    made = {"model": str(out), "variant": manifest.variant, "encoder": recipe.encoder.name, "epochs": epochs}
    sizes = {"trained_on": len(learnt), "kept_aside": len(aside), "kept_aside_by_event": by_event}
    return made | sizes | {"before": None, "after": None} | reports
