"""What the inputs of the shipped models looked like when they were built, to tell stale weights."""

import json
import zlib
from pathlib import Path

import numpy as np

from newsift.classifier import glance
from newsift.classifier.alignment import Alignment
from newsift.classifier.model import MODELS, WEIGHTS, Manifest
from newsift.classifier.passages import opening_pair
from newsift.classifier.rows import RowBuilder
from newsift.encoder import gist, gloss, marks, reader
from newsift.records import Article
from newsift.text.analysis import Analyser
from newsift.training.cases import read_cases
from newsift.training.novelty_model import alignment_of
from recipes.corpora import INVENTED
from recipes.stories import Learner
from recipes.story_streams import Item

FILE = Path(__file__).with_name("inputs.json")
_ONE_STORY = (
    "Fire engulfs Tarvold tower block - Daily Wire: 120 firefighters are battling a blaze at Kestrel Court.",
    "Builders arrested - Daily Wire: Police held two contractors on Friday.",
    "Nine dead in Tarvold tower fire - Daily Wire: Police held the builders of Kestrel Court.",
    "Neun Tote bei Hochhausbrand in Tarvold: 120 Feuerwehrleute bekämpften die Flammen.",
    "高层住宅火灾造成九人死亡: 120名消防员参与灭火。",
    "住宅火灾死亡人数升至12人: 警方逮捕两名承包商。",
)


def now() -> dict[str, list[float]]:
    """By step: checksums of the files that it rests on, and the inputs that the code finds in some cases."""
    analyse = Analyser()
    cases = [alignment_of(each, analyse) for each in read_cases([INVENTED / "developments-tune.jsonl"])]
    rows = np.concatenate(list(map(RowBuilder(Manifest(reads=True)), cases)))
    glances = np.array([glance.glance_at(each.target, each.sources) for each in cases])
    return {
        "reader": [*_checksums(gloss.FILE), zlib.crc32(repr(list(map(_pair, cases))).encode())],
        "judge": [*_checksums(reader.WEIGHTS, INVENTED / "corrections.jsonl"), *rows.mean(0).tolist()],
        "glance": [*_checksums(MODELS / f"{WEIGHTS}.npz"), *glances.mean(0).tolist()],
        "stories": [*_checksums(gist.FILE, gloss.FILE, marks.FILE), *_story_evidence()],
    }


def noted() -> dict[str, list[float]]:
    return dict(json.loads(FILE.read_text()))


def note(step: str) -> None:
    if step in (steps := noted()):
        steps[step] = [round(each, 4) for each in now()[step]]
        FILE.write_text(json.dumps(steps) + "\n")


def _checksums(*files: Path) -> list[int]:
    return [zlib.crc32(each.read_bytes()) for each in files]


def _story_evidence() -> list[float]:
    learner = Learner({}, Analyser())
    learner.guided = True
    parts = (line.split(": ") for line in _ONE_STORY)
    articles = [Article(title=title, text=text, feed="wire") for title, text in parts]
    articles += [Article(text=" ".join(_ONE_STORY[at:3] * 4)) for at in (0, 1)]
    learner.group([Item(each, "fire") for each in articles])
    return [float(value) for _, rows in sorted(learner.rows.items()) for row in rows for value in row]


def _pair(case: Alignment) -> tuple[str, str]:
    return opening_pair(case.target.analysis, case.sources[0].report.analysis)
