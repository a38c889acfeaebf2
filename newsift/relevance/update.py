"""What came of self-learning."""

from typing import NamedTuple


class Update(NamedTuple):
    accepted: bool
    reason: str
    """One sentence."""
    added: tuple[str, ...] = ()
    """Words new to either lexicon: the related ones first, each side by Z-score."""
    removed: tuple[str, ...] = ()


class Refusal(Exception):
    """Why an update is not made, as a clause. It never leaves `Topic.learn`."""
