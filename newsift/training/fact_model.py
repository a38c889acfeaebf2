"""Examples for the changed-fact model, and its recipe."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from newsift.classifier.cnn import Cnn
from newsift.classifier.evidence import Overlap
from newsift.classifier.facts.claims import Claim, claim_at
from newsift.classifier.facts.reading import Reading
from newsift.records import Article
from newsift.text.analysis import Analysis
from newsift.text.terms import terms_of
from newsift.text.words import split_words
from newsift.training.corpora import Corpora, Written
from newsift.training.edits import Editor
from newsift.training.fit import Example, Schedule, fit

SCHEDULE = Schedule(epochs=4, learning_rate=3e-3, filters=40, batch_size=64, weight_decay=0.3, anneal=True)
_EDIT_WEIGHT = 0.3
_NLI_SETS = ("nli_wiki_google", "nli_wiki_nyu", "snli_revised", "propsegment")
_NLI_PAIRS = 2000


def claim_of(sentence: str, source: Analysis, *, headline: bool) -> Claim | None:
    """None for a sentence that the model would never be asked about."""
    target = Analysis(Article(title=sentence) if headline else Article(text=sentence))
    target.sentences, target.language = [sentence], source.language
    return claim_at(Reading(Overlap(target, [source])), 0)


def examples_of(
    sentence: str, source: Analysis, label: float, event: str, *, headline: bool = False, weight: float = 1.0
) -> list[Example]:
    found = claim_of(sentence, source, headline=headline)
    return [Example(found.rows(), label, event, weight)] if found else []


def written_examples(events: Sequence[Written], seed: int) -> Iterator[Example]:
    random = Random(seed)
    pool = defaultdict(list)
    for event, article, statements in events:
        for sentence in (*Analysis(article).sentences, *statements["S+"]):
            for term in dict.fromkeys(terms_of(sentence)):
                pool[term].append((event, sentence))
    for event, article, statements in events:
        whole, title = Analysis(article), Analysis(Article(title=article.title))
        for tag in ("H=", "H+", "Hx", "S=", "S+"):
            for number, sentence in enumerate(statements.get(tag, ())):
                # A headline's development was labelled against the headline alone, but is seldom in the body.
                source = title if tag[0] == "H" and number % 3 != 1 else whole
                yield from examples_of(sentence, source, tag[1] != "=", event, headline=tag[0] == "H")
                if random.random() < 0.5:
                    source = _crowded(whole, sentence, event, pool, random)
                    yield from examples_of(sentence, source, tag[1] != "=", event, headline=tag[0] == "H")


def _crowded(
    source: Analysis, sentence: str, event: str, pool: dict[int, list[tuple[str, str]]], random: Random
) -> Analysis:
    """The source, with other events' sentences that happen to hold the new words, as long sources do."""
    known = set(source.bag.terms.tolist())
    subject = [word for word in split_words(source.title) if set(terms_of(word)) & set(terms_of(sentence))][
        :2
    ]
    strays = []
    for term in dict.fromkeys(terms_of(sentence)):
        if (
            term not in known
            and not term & 1
            and (others := [s for owner, s in pool[term] if owner != event])
        ):
            strays.append(" ".join([*subject[: random.randrange(3)], random.choice(others)]))
    return Analysis(Article(title=source.title, text="\n\n".join([source.text, *strays])))


def edited_examples(events: Sequence[Written], seed: int) -> Iterator[Example]:
    """Minimal edits of every device, so that none depends on how often it was written."""
    random = Random(seed)
    editor = Editor(random)
    for number, (event, article, statements) in enumerate(events):
        source, unrelated = Analysis(article), events[number - 1].statements["S+"]
        for at, sentence in enumerate(source.sentences):
            for edit, label in (
                (editor.keep_facts(sentence), 0.0),
                (editor.change_fact(sentence, random.choice(unrelated)), 1.0),
            ):
                if edit:
                    yield from examples_of(edit, source, label, event, headline=at == 0, weight=_EDIT_WEIGHT)
        for sentence in statements["S="][:2]:
            if edit := editor.change_fact(sentence, random.choice(unrelated)):
                yield from examples_of(edit, source, 1.0, event, weight=_EDIT_WEIGHT)


def nli_examples(corpora: Corpora, seed: int) -> Iterator[Example]:
    for name in _NLI_SETS:
        records = corpora.records(name)
        for record in Random(seed).sample(records, min(_NLI_PAIRS, len(records))):
            if record["a"].strip() and record["b"].strip():
                source = Analysis(Article(text=record["a"]))
                yield from examples_of(record["b"], source, record["label"] != "entailment", name)


def fit_facts(
    written: Sequence[Example], edited: Sequence[Example], borrowed: Sequence[Example], seed: int
) -> Cnn:
    """Edits and other corpora's pairs give it a start; the written statements have the last word."""
    start = fit([*borrowed, *edited], SCHEDULE._replace(epochs=1), seed) if borrowed or edited else None
    return fit([*written, *edited[::3]], SCHEDULE, seed, start=start)
