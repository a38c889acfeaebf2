"""Stories and languages: `python -m benchmarks.stories [streams] [ecb] [translations] [languages]`."""

import gzip
import json
import os
import sys
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from newsift import NoveltyFilter
from newsift.intake import PublishedClock
from newsift.text.analysis import Analysis
from newsift.text.language import language_of
from newsift.text.terms import terms_of
from recipes.corpora import article_of
from recipes.gist_vectors import learned_translations

DATA = Path(os.environ.get("NEWSIFT_DATA", "../shared/data"))


def read(path):
    with gzip.open(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def final_stories(rows):
    with NoveltyFilter(clock=PublishedClock()) as novelty_filter:
        verdicts = novelty_filter.sift(map(article_of, rows))
    stories = [verdict.story for verdict in verdicts]
    for verdict in verdicts:
        if verdict.joined:
            stories = [verdict.story if story in verdict.joined else story for story in stories]
    return stories


def tf_idf_stories(rows):
    """Each item joins the story with the highest summed cosine over its size to the power of 0.75."""
    analyses = [Analysis(article_of(row)) for row in rows]
    words = TfidfVectorizer(analyzer=lambda each: terms_of(f"{each.title} {each.text[:300]}", each.language))
    vectors = words.fit_transform(analyses)
    cosines, stories = (vectors @ vectors.T).toarray(), [0]
    for at in range(1, len(rows)):
        scores = np.bincount(stories, cosines[at, :at]) / np.bincount(stories).clip(1) ** 0.75
        stories.append(int(scores.argmax()) if scores.max() >= 0.26 else at)
    return stories


def b_cubed(rows, stories):
    """The sums of the items' precision and recall, and their number."""
    pairs = list(zip((row["event"] for row in rows), stories, strict=True))
    events, sizes, both = Counter(row["event"] for row in rows), Counter(stories), Counter(pairs)
    return np.sum([(both[pair] / sizes[pair[1]], both[pair] / events[pair[0]], 1) for pair in pairs], 0)


def f1(sums):
    return f"{2 * sums[0] * sums[1] / (sums[0] + sums[1]) / sums[2]:.3f}"


def streams():
    print("B-cubed F1 of newsift, of TF-IDF clustering, and of every item alone")
    totals = np.zeros((3, 3))
    for path in sorted((DATA / "streams/test").iterdir()):
        rows = read(path)
        sums = [b_cubed(rows, each) for each in (final_stories(rows), tf_idf_stories(rows), range(len(rows)))]
        totals += sums
        print(path.name, *map(f1, sums), flush=True)
    print("all", *map(f1, totals))


def ecb():
    rows = [row for row in read(DATA / "ecbplus.jsonl.gz") if row["split"] == "test"]
    orders = (Random(seed).sample(rows, len(rows)) for seed in range(5))
    print("ECB+ test split in five orders:", *(f1(b_cubed(each, final_stories(each))) for each in orders))


def _left_out_of_training():
    learned = {row["event"] for row in learned_translations(DATA)}
    found = defaultdict(list)
    for row in read(DATA / "ntrex.jsonl.gz"):
        if row["event"] not in learned:
            found[row["language"]].append(row)
    return found


def translations():
    print("Translations that join their original's story, and that join another: whole, and as teasers")
    articles = _left_out_of_training()
    originals = articles.pop("en")
    for language, own in articles.items():
        shares = []
        for length in (None, 200):
            rows = [row | {"text": row["text"][:length]} for row in originals + own]
            stories = final_stories(rows)
            english = {row["event"]: story for row, story in zip(originals, stories, strict=False)}
            found = list(zip(own, stories[len(originals) :], strict=True))
            right = sum(story == english[row["event"]] for row, story in found)
            shares += right, sum(story in english.values() for _, story in found) - right
        print(language, *(f"{count / len(own):.0%}" for count in shares), f"of {len(own)}", flush=True)


def languages():
    print("NTREX headlines whose language is told rightly, with none declared")
    right = defaultdict(list)
    for row in read(DATA / "ntrex.jsonl.gz"):
        right[row["language"]].append(language_of(row["title"]) == row["language"][:2])
    print(*(f"{language} {np.mean(each):.0%}" for language, each in right.items()), sep=", ")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (streams, ecb, translations, languages)}
    if unknown := set(sys.argv[1:]) - set(tables):
        sys.exit(f"unknown: {', '.join(unknown)}; choose from {', '.join(tables)}")
    for chosen in sys.argv[1:] or tables:
        tables[chosen]()
