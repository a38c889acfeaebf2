"""Tables 2 and 3 of Jo et al. (2020), beside our figures."""

from typing import Any

from newsift.training.evaluation import with_interval

PUBLISHED = {
    "lr-sd": ("LR, set difference", 0.7321),
    "lr-gd": ("LR, geometric distance", 0.6984),
    "lr-lm": ("LR, Dirichlet language model", 0.7362),
    "lr-idf": ("LR, IDF novelty", 0.5426),
    "rdv-cnn": ("RDV-CNN", 0.8453),
    "rdv-n": ("RDV-N", 0.8473),
    "rdv-ne": ("RDV-NE", 0.8586),
    "rdv-nn": ("RDV-NN", 0.8535),
    "rdv-s": ("RDV-S", 0.8533),
    "rdv-se": ("RDV-SE", 0.8707),
}
"""Each model's name and its macro F1 on all of TAP-DLND 1.0."""

_PUBLISHED_CASES = 5440
_TABLES = {
    "Table 2: against earlier models": ("lr-sd", "lr-gd", "lr-lm", "lr-idf", "rdv-cnn", "rdv-se"),
    "Table 3: ways to use the source documents": ("rdv-n", "rdv-ne", "rdv-nn", "rdv-s", "rdv-se"),
}


def render(figures: dict[str, Any]) -> str:
    """Markdown that also lines up on a terminal."""
    sections = []
    for title, models in _TABLES.items():
        rows = [_row(model, figures["models"][model]) for model in models if model in figures["models"]]
        if rows:
            heading = ["model", "paper", "its gain", "ours, random folds", "ours, folds by event"]
            sections += [title, _grid([heading, *rows])]
    return "\n\n".join([*sections, _caption(figures)])


def _row(model: str, ours: dict[str, Any]) -> list[str]:
    name, published = PUBLISHED[model]
    gain = 100 * (published - PUBLISHED["rdv-cnn"][1])
    scores = (ours.get(scheme) for scheme in ("random", "by_event"))
    cells = (with_interval(s["macro_f1"], s["interval"]) if s else "too few events" for s in scores)
    return [name, f"{published:.4f}", f"{gain:+.2f}" if gain > 0 else "", *cells]


def _grid(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled)


def _caption(figures: dict[str, Any]) -> str:
    sample = ", only a sample" if figures["cases"] < 0.95 * _PUBLISHED_CASES else ""
    return (
        f"Macro F1, with 95% intervals from resampling events. Gains are points over RDV-CNN.\n"
        f"The paper: all {_PUBLISHED_CASES:,} cases of TAP-DLND 1.0, a 2048-wide BiLSTM, 250 epochs.\n"
        f"Ours: {figures['cases']:,} cases in {figures['events']:,} events{sample}; {figures['encoder']},"
        f" {figures['epochs']} epochs, {figures['folds']['random']} random folds and"
        f" {figures['folds']['by_event']} by event, seed {figures['seed']}."
    )
