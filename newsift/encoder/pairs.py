"""A pair of passages as the cross-encoder's tokens."""

from typing import NamedTuple

from tokenizers import Tokenizer

PADDING, START, SEPARATOR = 0, 1, 2
MAX_TOKENS = 128
_CLAIM_TOKENS = 56


class Pair(NamedTuple):
    known: str
    """What the subscriber has."""
    claim: str


def token_ids(tokenizer: Tokenizer, pair: Pair) -> list[int]:
    # An article that spells out a control token must not be able to end its side of the pair.
    known, claim = (
        [each for each in tokenizer.encode(text, add_special_tokens=False).ids if each > SEPARATOR]
        for text in pair
    )
    claim = claim[:_CLAIM_TOKENS]
    return [START, *known[: MAX_TOKENS - 3 - len(claim)], SEPARATOR, *claim, SEPARATOR]
