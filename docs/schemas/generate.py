"""JSON Schemas of the records. Run this file to write them again."""

import json
from pathlib import Path
from typing import Any

import msgspec

from newsift.records import Article, Verdict
from newsift.stream.kafka.wire import DeadLetter, Remembered, Scored

_RECORDS = {
    "article": Article,
    "scored-article": Scored,
    "verdict": Verdict,
    "memory-change": Remembered,
    "dead-letter": DeadLetter,
}


def schema_files() -> dict[str, str]:
    return {
        f"{name}.schema.json": json.dumps(_schema(record), indent=2) + "\n"
        for name, record in _RECORDS.items()
    }


def _schema(record: type) -> dict[str, Any]:
    schema = msgspec.json.schema(record)
    if article := schema["$defs"].get("Article"):
        article["anyOf"] = [
            {"required": [name], "properties": {name: {"type": "string", "pattern": pattern}}}
            for names, pattern in ((("title", "text"), r"\S"), (("url", "image", "enclosure"), "^https?://"))
            for name in names
        ]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


if __name__ == "__main__":
    for file_name, text in schema_files().items():
        Path(__file__).with_name(file_name).write_text(text, encoding="utf-8")
