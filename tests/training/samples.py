"""Invented cases and sentence pairs."""

import json
from random import Random

from click.testing import CliRunner

from newsift.cli import main

PLACES = ("Marrowby", "Quillon", "Tessaly", "Orbeck", "Hallow Fen", "Dunmere", "Sarn", "Wexmoor")
KNOWN = (
    "A fire broke out at the {} grain store on Monday night.",
    "Firefighters from {} fought the blaze until dawn.",
    "Smoke forced the closure of the main road through {}.",
    "The {} council opened a shelter in the school hall.",
    "Farmers around {} fear that the barley harvest is lost.",
    "The grain store in {} was built after the war.",
)
UNKNOWN = (
    "Detectives have arrested a former watchman and seized his van.",
    "An insurer refused to pay because the sprinklers were disconnected.",
    "Bakeries warned that bread will cost more by winter.",
    "Chemists found asbestos fibres in nearby gardens.",
    "The minister promised emergency loans during a brief visit.",
    "Volunteers rescued eleven horses from an adjoining stable.",
)


def cases(events=8):
    """Four for each event: two that repeat its source, and two that add much to it."""
    random, made = Random(0), []
    for place in PLACES[:events]:
        known = [sentence.format(place) for sentence in KNOWN]
        for number, novel in enumerate((True, False, True, False)):
            body = random.sample(UNKNOWN if novel else known[2:], 3)
            made.append(
                {
                    "id": f"{place}-{number}",
                    "event": place,
                    "sources": [{"id": f"{place}-source", "text": " ".join(known)}],
                    "article": {"id": f"{place}-{number}", "text": " ".join(known[:2] + body)},
                    "novel": novel,
                }
            )
    return made


def pairs():
    return [
        {"a": f"The {who} from {place} {does}.", "b": hypothesis, "label": label}
        for place in PLACES
        for who in ("pilot", "baker", "nurse")
        for does in ("sings", "runs", "reads")
        for label, hypothesis in (
            ("entailment", f"A {who} {does}."),
            ("neutral", f"A tall {who} {does} for money."),
            ("contradiction", f"Nobody {does}."),
        )
    ]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def call(*arguments):
    """In this process, so that torch is imported once."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def printed(*arguments):
    result = call(*arguments)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)
