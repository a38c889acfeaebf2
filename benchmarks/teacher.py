"""An NLI cross-encoder's labels on sentences that two outlets really wrote about one event."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

from newsift.classifier.evidence import Overlap
from newsift.records import Article
from newsift.text.analysis import Analysis
from newsift.training.corpora import Corpora, article_of
from newsift.training.fact_model import examples_of
from newsift.training.fit import Example

TEACHER = "cross-encoder/nli-MiniLM2-L6-H768"
_PAIRS = 1000


def taught_examples(corpora: Corpora, seed: int) -> list[Example]:
    from sentence_transformers import CrossEncoder

    found = sorted(set(_aligned_pairs(corpora)))
    pairs = Random(seed).sample(found, min(_PAIRS, len(found)))
    pairs.sort(key=lambda pair: len(pair[0]) + len(pair[1]))
    teacher = CrossEncoder(TEACHER, max_length=160)
    entailment = teacher.config.label2id["entailment"]
    scores = teacher.predict([pair[:2] for pair in pairs], apply_softmax=True, show_progress_bar=False)
    return [
        example
        for (was, now, event), score in zip(pairs, scores, strict=True)
        for example in examples_of(now, Analysis(Article(text=was)), 1 - float(score[entailment]), event)
    ]


def _aligned_pairs(corpora: Corpora) -> Iterator[tuple[str, str, str]]:
    for event, records in (
        corpora.events("ecbplus") | corpora.events("basil") | corpora.events("timeline17")
    ).items():
        for source, target in pairwise(Analysis(article_of(record)) for record in records[:150]):
            likeness = Overlap(target, [source]).likeness
            for sentence, row in zip(target.sentences, likeness, strict=True):
                if 0.55 <= row.max() <= 0.97 and 40 < len(sentence) < 300:
                    yield source.sentences[row.argmax()], sentence, event
