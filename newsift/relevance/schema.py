"""The shape of a topic file."""

from typing import Annotated

import msgspec

from newsift.relevance.kept import Kept
from newsift.relevance.lexicon import Origin, Tag
from newsift.relevance.method import Method

FORMAT = 2
"""Format 1 read every word as English or Chinese. Now it is in the first language, or is `word@de`."""

Weight = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Share = Annotated[float, msgspec.Meta(gt=0, le=1)]


class Strict(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Word(Strict):
    """A word that a person adds may leave everything out."""

    z: Weight | None = None
    pos: Tag = "noun"
    article: Weight | None = None
    sentence: Weight | None = None
    origin: Origin = "edited"


class SavedOffsets(Strict):
    sentence: Weight
    article: Weight
    brevity: Weight
    sentences_in_article: Weight


class SavedModel(Strict):
    languages: Annotated[list[str], msgspec.Meta(min_length=1)]
    boundaries: tuple[Share, Share, Share, Share]
    method: Method
    evidence: Annotated[float, msgspec.Meta(gt=0)]
    offsets: SavedOffsets
    related: dict[str, Word]
    unrelated: dict[str, Word]
    pairs: dict[str, Weight]
    patterns: dict[str, Weight]


class Header(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]


class SavedTopic(Strict):
    format: int
    version: Annotated[int, msgspec.Meta(ge=1)] = 1
    keywords: list[str] = msgspec.field(default_factory=list)
    model: SavedModel | None = None
    examples: list[Kept] = msgspec.field(default_factory=list)
