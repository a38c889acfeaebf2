"""Accuracy: `python -m benchmarks.topics [corpora] [folds] [keywords] [handful] [parts] [pruning]`."""

import random
import re
import sys
from statistics import mean

import rjieba
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks.topics_data import CORPORA, Labelled, analyses, largest_topics, measured, splits, trained
from newsift import Article, Topic
from newsift.relevance import Method
from newsift.relevance.training import measure
from newsift.text.analysis import Analysis

# Model-written from the names of the topics. Only the first set was used in tuning.
KEYWORDS = {
    "common words": {
        "sport": "match coach champion cup player",
        "business": "market shares profit economy bank",
        "politics": "election minister party government parliament",
        "entertainment": "film music actor album award",
        "tech": "software internet computer mobile digital",
    },
    "narrower words": {
        "sport": "football tournament league striker athlete",
        "business": "firm investors revenue inflation merger",
        "politics": "election Labour Conservative MPs chancellor",
        "entertainment": "movie singer festival actress comedy",
        "tech": "technology website gadget Google console",
    },
}


def text_of(each: Labelled) -> str:
    return f"{each.analysis.title} {each.analysis.text}"


def corpora() -> None:
    print(
        "One topic against the rest, mean F on the test split\ncorpus        newsift  TF-IDF + SVM  headlines"
    )
    for corpus in CORPORA:
        train, test = splits(corpus)
        words = {"tokenizer": rjieba.cut, "token_pattern": None} if corpus.endswith("_zh") else {}
        vectors = TfidfVectorizer(sublinear_tf=True, **words)
        fitted, held = vectors.fit_transform(map(text_of, train)), vectors.transform(map(text_of, test))
        headlines = [
            Labelled(Analysis(Article(title=each.analysis.sentences[0])), each.topics) for each in test
        ]
        results = []
        for name in largest_topics(train):
            topic = trained(train, name)
            svm = LinearSVC(class_weight="balanced", random_state=0)
            svm.fit(fitted, [name in each.topics for each in train])
            baseline = measure([name in each.topics for each in test], svm.predict(held))
            results.append((measured(topic, test, name).f, baseline.f, measured(topic, headlines, name).f))
        print("{:13} {:7.4f}  {:12.4f}  {:9.4f}".format(corpus, *map(mean, zip(*results, strict=True))))


def folds() -> None:
    """One test split is too small to tell the two apart."""
    every, results = splits("bbc")[0], []
    for fold in range(3):
        train, held = [each for at, each in enumerate(every) if at % 3 != fold], every[fold::3]
        vectors = TfidfVectorizer(sublinear_tf=True)
        fitted, unseen = vectors.fit_transform(map(text_of, train)), vectors.transform(map(text_of, held))
        for name in largest_topics(every):
            svm = LinearSVC(class_weight="balanced", random_state=0)
            svm.fit(fitted, [name in each.topics for each in train])
            baseline = measure([name in each.topics for each in held], svm.predict(unseen))
            results.append((measured(trained(train, name), held, name).f, baseline.f))
    means = map(mean, zip(*results, strict=True))
    print("Three folds of bbc's training split: newsift {:.4f}, TF-IDF + SVM {:.4f}".format(*means))


def keywords() -> None:
    print("Five keywords on bbc, mean F on the test split\nkeywords        whole words  newsift  after learn")
    train, test = splits("bbc")
    for title, lists in KEYWORDS.items():
        results = []
        for name, words in lists.items():
            pattern = re.compile(rf"\b({'|'.join(words.split())})\b", re.IGNORECASE)
            matches = [bool(pattern.search(text_of(each))) for each in test]
            topic = Topic.from_keywords(words.split())
            results.append(
                (
                    measure([name in each.topics for each in test], matches).f,
                    measured(topic, test, name).f,
                    measured(topic.learn(analyses(train)), test, name).f,
                )
            )
        print("{:15} {:11.4f}  {:7.4f}  {:11.4f}".format(title, *map(mean, zip(*results, strict=True))))


def _few(train: list[Labelled], name: str, relevant: int, other: int) -> list[Labelled]:
    draw = random.Random(0).sample
    inside, outside = ([each for each in train if (name in each.topics) == side] for side in (True, False))
    return draw(inside, relevant) + draw(outside, other)


def handful() -> None:
    print("A few examples on bbc, mean F on the test split\nrelevant  other  trained  after learn")
    train, test = splits("bbc")
    for sizes in ((5, 5), (5, 20), (20, 80)):
        results = []
        for name in largest_topics(train):
            topic = trained(_few(train, name, *sizes), name)
            results.append([measured(each, test, name).f for each in (topic, topic.learn(analyses(train)))])
        print("{:8}  {:5}  {:7.4f}  {:11.4f}".format(*sizes, *map(mean, zip(*results, strict=True))))


def parts() -> None:
    """Defaults are chosen here, so it stays off the test splits. Five topics a corpus, 1,000 examples."""
    print(f"Each part switched off, mean F on a third of the training split\n{'':22}", *CORPORA, sep="  ")
    for part in (None, "z_values", "positions", "reinforcement", "probabilities"):
        method = Method(**{part: False}) if part else Method()
        cells = []
        for corpus in CORPORA:
            train, held = splits(corpus, validation=True)
            train = random.Random(0).sample(train, min(len(train), 1000))
            names = largest_topics(train)[:5]
            f = mean(measured(trained(train, name, method), held, name).f for name in names)
            cells.append(f"{f:.4f}")
        print(f"{f'without {part}' if part else 'all parts':22}", *cells, sep="  ", flush=True)


def pruning() -> None:
    print("25 examples and three rounds of learning, mean F on a third of bbc's training split")
    train, held = splits("bbc", validation=True)
    stream = random.Random(0).sample(analyses(train), len(train))
    for method in (Method(), Method(pruning=False)):
        results = []
        for name in largest_topics(train):
            topic = trained(_few(train, name, 5, 20), name, method)
            for start in range(3):
                topic = topic.learn(stream[start::3])
            results.append(measured(topic, held, name).f)
        print(f"{'with' if method.pruning else 'without'} pruning: {mean(results):.4f}")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (corpora, folds, keywords, handful, parts, pruning)}
    if unknown := set(sys.argv[1:]) - set(tables):
        sys.exit(f"unknown: {', '.join(unknown)}; choose from {', '.join(tables)}")
    for chosen in sys.argv[1:] or ["corpora", "keywords"]:
        tables[chosen]()
        print(flush=True)
