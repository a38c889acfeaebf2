"""What the cross-encoder learns from: a pair, and its right answers."""

from typing import NamedTuple

from newsift.encoder.pairs import Pair


class Lesson(NamedTuple):
    pair: Pair
    told: float
    same_event: float
    origin: str
    weight: float = 1.0
