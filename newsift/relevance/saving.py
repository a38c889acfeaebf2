"""Writes a topic as one JSON file, with a line for each word."""

import os
import shutil
from pathlib import Path
from typing import Any

import msgspec

from newsift.errors import ModelError
from newsift.relevance.contents import Contents
from newsift.relevance.features import PATTERNS
from newsift.relevance.lexicon import ORIGINS, TAGS, Lexicon
from newsift.relevance.model import Model
from newsift.relevance.schema import FORMAT, SavedModel, SavedOffsets, SavedTopic, Word
from newsift.text.terms import term_of

_SPREAD_OUT = {"", "model", "related", "unrelated", "pairs", "patterns", "examples"}


def save(contents: Contents, path: Path) -> None:
    """In one step, so that a running worker never reads half a file."""
    model = _saved(contents.model) if contents.model else None
    saved = SavedTopic(FORMAT, contents.version, list(contents.keywords.written), model, list(contents.kept))
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                if target.is_file():
                    shutil.copymode(target, draft)
                file.write(_laid_out(msgspec.to_builtins(saved)) + b"\n")
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(f"{path}: the topic cannot be written: {error.strerror}") from error


def _saved(model: Model) -> SavedModel:
    lexicon = model.lexicon
    names = {
        term: word if term_of(word, model.languages[0]) == term else f"{word}@{language}"
        for term, word, language in zip(lexicon.terms.tolist(), lexicon.words, lexicon.languages, strict=True)
    }
    pairs = zip(
        model.pairs.weights.tolist(), model.pairs.first.tolist(), model.pairs.second.tolist(), strict=True
    )
    return SavedModel(
        list(model.languages),
        model.boundaries,
        model.method,
        model.evidence,
        SavedOffsets(*model.offsets),
        _words(lexicon.side(1), names),
        _words(lexicon.side(-1), names),
        {f"{names[first]} {names[second]}": weight for weight, first, second in sorted(pairs, reverse=True)},
        dict(zip(PATTERNS, model.patterns.tolist(), strict=True)),
    )


def _words(side: Lexicon, names: dict[int, str]) -> dict[str, Word]:
    columns = (side.terms, side.z, side.tags, side.article_weights, side.sentence_weights, side.origins)
    return {
        names[term]: Word(z, TAGS[tag], article, sentence, ORIGINS[origin])
        for term, z, tag, article, sentence, origin in zip(*(each.tolist() for each in columns), strict=True)
    }


def _laid_out(value: Any, name: str = "", indent: bytes = b"") -> bytes:
    if name not in _SPREAD_OUT or not value:
        return msgspec.json.format(msgspec.json.encode(value), indent=0)
    inner = indent + b"  "
    if isinstance(value, dict):
        # Only the file's own sections are spread out, never a word that has the name of one.
        sections = name in ("", "model")
        brackets, lines = (
            b"{}",
            [
                msgspec.json.encode(key) + b": " + _laid_out(each, key if sections else "entry", inner)
                for key, each in value.items()
            ],
        )
    else:
        brackets, lines = b"[]", [_laid_out(each, "entry") for each in value]
    body = b",\n".join(inner + line for line in lines)
    return b"%c\n%b\n%b%c" % (brackets[0], body, indent, brackets[1])
