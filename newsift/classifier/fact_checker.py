"""Does a sentence state a fact that no source has?"""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from newsift.classifier.facts import Claim, Reading, Scrutiny
from newsift.classifier.network import open_network
from newsift.classifier.thesaurus import MODELS
from newsift.encoder.protocol import Encoder
from newsift.records import FactChange

WEIGHTS = MODELS / "facts"
DOUBT = 0.5
"""Within this of its threshold, a claim is worth the transformer's time."""
_MAX_EVIDENT = 5


def second_opinion(cosine: float, likeness: float) -> float:
    """What to add to a logit: MiniLM may find two sentences closer, or further apart, than their words are."""
    return float(np.clip(3.1 * likeness - 2.75 * cosine - 0.05, -DOUBT, DOUBT))


class FactChecker:
    def __init__(self, encoder: Encoder, torch_device: str | None) -> None:
        self._encoder = encoder
        self._network = open_network(WEIGHTS, torch_device)

    def new_facts(self, readings: Sequence[Reading]) -> list[list[FactChange]]:
        """For each article, the sentences that make it a development."""
        claims = [list(reading.claims()) for reading in readings]
        pending = [(at, claim) for at, own in enumerate(claims) for claim in own if not claim.conflict]
        logits = self._network.logits([readings[at].rows(claim) for at, claim in pending]).tolist()
        margins = {
            (at, c.place): logit - c.scrutiny.value for (at, c), logit in zip(pending, logits, strict=True)
        }
        best = [
            max((margins.get((at, c.place), np.inf) for c in own), default=0) for at, own in enumerate(claims)
        ]
        doubtful = [
            (at, claim)
            for at, claim in pending
            if best[at] < DOUBT
            and margins[at, claim.place] > -DOUBT
            and readings[at].overlap.target.language == "en"
        ]
        for (at, claim), opinion in zip(
            doubtful, self._opinions([claim for _, claim in doubtful]), strict=True
        ):
            margins[at, claim.place] += opinion
        return [
            [claim.change for claim in own if claim.conflict or margins[at, claim.place] >= 0]
            for at, own in enumerate(claims)
        ]

    def evident_changes(self, reading: Reading) -> list[FactChange]:
        """For an article that is delivered anyway: its plain conflicts, found without a model."""
        likeness = reading.overlap.likeness.max(1).tolist()
        known = set(reading.overlap.source_sentences)
        sentences = reading.overlap.target.sentences
        places = (at for at in reading.news if likeness[at] >= 0.5 and sentences[at] not in known)
        claims = (reading.claim(at, Scrutiny.BODY, edited=True) for at in islice(places, _MAX_EVIDENT))
        return [claim.change for claim in claims if claim and claim.conflict]

    def _opinions(self, claims: Sequence[Claim]) -> list[float]:
        # A pair at a time: int8 values depend on what shares their batch, and verdicts must not.
        pairs = (self._encoder.encode([claim.change.now, claim.nearest]) for claim in claims)
        return [
            second_opinion(float(now @ was), claim.alignment.likeness)
            for claim, (now, was) in zip(claims, pairs, strict=True)
        ]
