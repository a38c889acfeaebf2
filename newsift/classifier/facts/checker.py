"""Does a sentence state a fact that no source has?"""

import math
from collections.abc import Sequence
from itertools import islice

from newsift.classifier.facts.claims import Claim, claims_of
from newsift.classifier.facts.reading import Reading
from newsift.classifier.network import open_network
from newsift.classifier.thesaurus import MODELS
from newsift.encoder.protocol import Encoder
from newsift.records import FactChange

WEIGHTS = MODELS / "facts"
_MOST_SHOWN = 10
DOUBT = 0.2
"""Within this of its threshold, a claim is worth the transformer's time."""


def second_opinion(cosine: float, likeness: float) -> float:
    """What to add to a logit: MiniLM may find two sentences closer or further apart than their words."""
    return 3.1 * likeness - 2.75 * cosine - 0.05


class FactChecker:
    def __init__(self, encoder: Encoder, torch_device: str | None) -> None:
        self._encoder = encoder
        self._network = open_network(WEIGHTS, torch_device)

    def new_facts(self, readings: Sequence[Reading]) -> list[list[FactChange]]:
        """For each article, what makes it a development. Except in a copy, reading stops at the first."""
        found = [reading.rearranged for reading in readings]
        doubtful: list[list[tuple[float, Claim]]] = [[] for _ in readings]
        unread = {at: claims_of(reading) for at, reading in enumerate(readings)}
        # Each round takes the next claim of every open article, so that the network gets them together.
        while claims := {at: claim for at, own in unread.items() if (claim := next(own, None))}:
            asked = {at: claim for at, claim in claims.items() if not claim.conflict}
            logits = self._network.logits([claim.rows() for claim in asked.values()]).tolist()
            margins = {at: logit - asked[at].threshold() for at, logit in zip(asked, logits, strict=True)}
            for at, claim in claims.items():
                margin = margins.get(at, math.inf)
                if abs(margin) < DOUBT and readings[at].target.language == "en":
                    doubtful[at].append((margin, claim))
                elif margin >= 0:
                    found[at].append(claim.change)
            unread = {
                at: unread[at]
                for at in claims
                if len(found[at]) < (_MOST_SHOWN if readings[at].is_close_copy else 1)
            }
        for changes, own in zip(found, doubtful, strict=True):
            if not changes:
                changes += islice(
                    (claim.change for margin, claim in own if margin + self._opinion(claim) >= 0), 1
                )
        return found

    def _opinion(self, claim: Claim) -> float:
        # A pair at a time: int8 values depend on what shares their batch, and verdicts must not.
        now, was = self._encoder.encode([claim.change.now, claim.nearest])
        return second_opinion(float(now @ was), claim.alignment.likeness)
