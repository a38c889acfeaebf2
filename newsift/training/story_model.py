"""Trains the same-event model on the pairs that recall would put before it."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from random import Random

import numpy as np
from sklearn.neural_network import MLPClassifier

from newsift.classifier import stories
from newsift.index.sketch import cosines
from newsift.records import Article
from newsift.text.analysis import Analysis
from newsift.text.names import names_in
from newsift.text.terms import terms_of
from newsift.training.corpora import Corpora, Record, Written, article_of
from newsift.training.edits import Editor
from newsift.training.templates import Filler, Slots, is_subject

Pair = tuple[list[float], bool]
_FILLINGS = 120
_NETWORKS = 4
_NEIGHBOURS = 4


def story_pairs(corpora: Corpora, seed: int) -> list[Pair]:
    random = Random(seed)
    editor = Editor(random)
    records = [
        (event, record)
        for name in ("ecbplus", "gvc", "basil")
        for event, own in corpora.events(name).items()
        for record in own
    ]
    written = corpora.written()
    streams = [
        [
            (event, Analysis(_cut(record, random) if round_ % 2 else article_of(record)))
            for event, record in records
        ]
        for round_ in range(4)
    ]
    streams.append([(each.event, Analysis(_retold(each, random))) for each in written for _ in range(2)])
    pairs = [pair for stream in streams for pair in _recalled(stream, random)]
    for each in written:
        pairs += _written_pairs(each, random, editor)
    filler = Filler(random, editor)
    asides = [each.statements["S+"][-1] for each in written if each.article.title.isascii()]
    for template in corpora.blocks("templates.txt"):
        pairs += (
            pair for _ in range(_FILLINGS) for pair in _template_pairs(template, filler, asides, random)
        )
    return pairs


def _template_pairs(template: str, filler: Filler, asides: Sequence[str], random: Random) -> Iterator[Pair]:
    """Recall picks the most alike of many, so another event shares far more slots than chance would give."""
    slots: Slots = {}
    style = random.randrange(3)

    def varied(article: Article) -> Article:
        """Real reports are not the template alone."""
        if not article.title.isascii() or random.random() < 0.4:
            return article
        return Article(
            title=article.title, text=" ".join([article.text, *random.sample(asides, random.randint(1, 5))])
        )

    first = varied(filler.fill(template, slots, style))
    for same, share in ((False, 0.3), (False, 0.7), (True, random.choice([0.7, 0.9]))):
        kept = {
            name: value
            for name, value in slots.items()
            if (same if is_subject(name) else random.random() < share)
        }
        second = varied(filler.fill(template, kept, style))
        yield _pair(second if random.random() < 0.75 else Article(title=second.title), first, same)


def _recalled(stream: list[tuple[str, Analysis]], random: Random) -> Iterator[Pair]:
    random.shuffle(stream)
    for at, (event, target) in enumerate(stream):
        similarities = np.array(cosines(target.bag, [analysis.bag for _, analysis in stream[:at]]))
        for place in np.argsort(-similarities)[:_NEIGHBOURS]:
            if similarities[place] >= 0.1:
                yield (
                    stories.pair_features(target, stream[place][1], similarities[place]),
                    stream[place][0] == event,
                )


def _cut(record: Record, random: Random) -> Article:
    """As feeds give it: a headline, a teaser, or the whole."""
    sentences = Analysis(article_of(record)).sentences
    return Article(title=sentences[0], text="\n\n".join(sentences[1 : random.choice([1, 2, 3, 99])]))


def _retold(written: Written, random: Random) -> Article:
    said = written.statements
    lead = random.choice([[], said["S="][:1], said["S="], said["S+"][:1]])
    return Article(title=random.choice(said["H="] + said["H+"]), text="\n\n".join(lead))


def _written_pairs(written: Written, random: Random, editor: Editor) -> Iterator[Pair]:
    source, said = written.article, written.statements
    headline = Article(title=source.title)
    sentences = Analysis(source).sentences
    teaser = Article(title=source.title, text=sentences[1])
    for title in said.get("Hx", ()):
        yield _pair(Article(title=title), headline, False)
    yield _pair(Article(title=random.choice(said["H+"][:2])), headline, True)
    yield _pair(_retold(written, random), random.choice([headline, teaser, source]), True)
    original = random.choice([teaser, source, source])
    # The same template, revised for this event or filled in for another.
    revised = Article(
        title=random.choice([source.title, *said["H+"]]), text=f"{original.text} {said['S+'][-1]}"
    )
    yield _pair(_refigured(revised, random, 0.3), original, True)
    if other := _renamed(_retold(written, random), (), editor):
        yield _pair(_refigured(other, random, 1), random.choice([teaser, source]), False)
    if other := _renamed(original, said.get("Hx", ()), editor):
        yield _pair(_refigured(other, random, random.choice([0, 0.8, 1])), original, False)


def _renamed(article: Article, look_alikes: Sequence[str], editor: Editor) -> Article | None:
    names = (names_in(article.text) | names_in(article.title)) & set(terms_of(article.title))
    if not article.title.isascii():
        return _like(article, look_alikes[0]) if look_alikes else None
    title, text = article.title, article.text
    for word in re.findall(r"[A-Z]\w+", title):
        if names.intersection(terms_of(word)):
            name = editor.invented_name()
            title, text = title.replace(word, name), text.replace(word, name)
    return Article(title=title, text=text) if title != article.title else None


def _like(article: Article, look_alike: str) -> Article:
    """Carries a look-alike headline's replacements through the body."""
    text = article.text
    for edit, a, b, c, d in SequenceMatcher(None, article.title, look_alike).get_opcodes():
        if edit == "replace" and b - a > 1:
            text = text.replace(article.title[a:b], look_alike[c:d])
    return Article(title=look_alike, text=text)


def _refigured(article: Article, random: Random, rate: float) -> Article:
    def other(found: re.Match[str]) -> str:
        return str(int(found[0]) + random.randint(1, 30)) if random.random() < rate else found[0]

    return Article(title=re.sub(r"\d+", other, article.title), text=re.sub(r"\d+", other, article.text))


def _pair(target: Article, source: Article, same: bool) -> Pair:
    one, other = Analysis(target), Analysis(source)
    return stories.pair_features(one, other, cosines(one.bag, [other.bag])[0]), same


def train_stories(corpora: Corpora, seed: int) -> None:
    """Several small networks are averaged by laying their hidden layers side by side."""
    features, labels = zip(*story_pairs(corpora, seed), strict=True)
    networks = [
        MLPClassifier(
            (16,), alpha=0.02, learning_rate_init=5e-3, early_stopping=True, random_state=seed + n
        ).fit(np.array(features, np.float32), labels)
        for n in range(_NETWORKS)
    ]
    np.savez(
        stories.FILE,
        hidden=np.hstack([each.coefs_[0] for each in networks]),
        hidden_bias=np.hstack([each.intercepts_[0] for each in networks]),
        output=np.vstack([each.coefs_[1] for each in networks])[:, 0] / _NETWORKS,
        output_bias=np.mean([each.intercepts_[1] for each in networks]),
    )
