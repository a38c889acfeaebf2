"""Cross-validates the models of Jo et al. (2020). Every model meets the same folds."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from newsift.classifier.model import Manifest
from newsift.config import Settings
from newsift.encoder.device import resolve_device
from newsift.encoder.registry import identify, open_identified
from newsift.training.cases import Case
from newsift.training.evaluation import measure
from newsift.training.fit import Example, Schedule, fit
from newsift.training.novelty_model import examples_of
from newsift.training.paper.baselines import BASELINES, baseline_examples, regression_logits
from newsift.training.paper.tables import PUBLISHED
from newsift.training.splits import folds_of


def cross_validate(
    cases: Sequence[Case], models: Sequence[str], settings: Settings, say: Callable[[str], None], **plan: Any
) -> dict[str, Any]:
    """`plan` holds `encoder`, `epochs`, `folds` and `seed`. Each figure pools the answers of all folds."""
    device, identity, seed = resolve_device(settings.device), identify(plan["encoder"]), plan["seed"]
    encoder = open_identified(identity, settings.encoder_dir, device if device == "cuda" else None, math.inf)
    schemes = {
        "random": folds_of(cases, plan["folds"], seed, by_event=False),
        "by_event": folds_of(cases, plan["folds"], seed, by_event=True),
    }

    def network_logits(seen: list[Example], unseen: list[Example]) -> Any:
        return fit(seen, Schedule(plan["epochs"]), seed, device=device).logits([each.rows for each in unseen])

    results: dict[str, dict[str, Any]] = {model: {"paper": PUBLISHED[model][1]} for model in models}
    for model, result in results.items():
        if model in BASELINES:
            examples, learn = baseline_examples(cases, model), regression_logits
        else:
            variant = Manifest(variant=model, evidence=False)
            examples, learn = examples_of(cases, variant, encoder, None), network_logits
        for scheme, folds in schemes.items():
            logits: dict[int, float] = {}
            for number, (seen, unseen) in enumerate(folds, 1):
                say(f"{model}, {scheme.replace('_', ' ')}: fold {number} of {len(folds)}")
                found = learn([examples[at] for at in seen], [examples[at] for at in unseen])
                logits.update(zip(unseen, found, strict=True))
            if logits:
                scores = measure([(cases[at], each, each >= 0, each >= 0) for at, each in logits.items()])
                interval = scores["intervals"].get("macro_f1")
                result[scheme] = {"macro_f1": scores["macro_f1"], "interval": interval, "auc": scores["auc"]}
    sizes = {"cases": len(cases), "events": len({case.event for case in cases})}
    counts = {scheme: len(folds) for scheme, folds in schemes.items()}
    return sizes | plan | {"encoder": identity.name, "folds": counts, "models": results}
