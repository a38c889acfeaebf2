"""What the inputs of the judge's models looked like when they were built, to tell stale weights."""

import json
import zlib
from pathlib import Path

import numpy as np

from newsift.classifier import glance
from newsift.classifier.alignment import Alignment
from newsift.classifier.model import MODELS, WEIGHTS, Manifest
from newsift.classifier.passages import opening_pair
from newsift.classifier.rows import RowBuilder
from newsift.encoder import gloss, reader
from newsift.text.analysis import Analyser
from newsift.training.cases import read_cases
from newsift.training.novelty_model import alignment_of
from recipes.corpora import INVENTED

FILE = Path(__file__).with_name("inputs.json")


def now() -> dict[str, list[float]]:
    """By step: checksums of the files that it rests on, and the mean of each input over some cases."""
    analyse = Analyser()
    cases = [alignment_of(each, analyse) for each in read_cases([INVENTED / "developments-tune.jsonl"])]
    rows = np.concatenate(list(map(RowBuilder(Manifest(reads=True)), cases)))
    glances = np.array([glance.glance_at(each.target, each.sources) for each in cases])
    return {
        "reader": [*_checksums(gloss.FILE), zlib.crc32(repr(list(map(_pair, cases))).encode())],
        "judge": [*_checksums(reader.WEIGHTS, INVENTED / "corrections.jsonl"), *rows.mean(0).tolist()],
        "glance": [*_checksums(MODELS / f"{WEIGHTS}.npz"), *glances.mean(0).tolist()],
    }


def noted() -> dict[str, list[float]]:
    return dict(json.loads(FILE.read_text()))


def note(step: str) -> None:
    if step in (steps := noted()):
        steps[step] = [round(each, 4) for each in now()[step]]
        FILE.write_text(json.dumps(steps) + "\n")


def _checksums(*files: Path) -> list[int]:
    return [zlib.crc32(each.read_bytes()) for each in files]


def _pair(case: Alignment) -> tuple[str, str]:
    return opening_pair(case.target.analysis, case.sources[0].report.analysis)
