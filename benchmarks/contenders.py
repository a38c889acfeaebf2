"""Each contender in the speed benchmark, as a process: `python -m benchmarks.contenders NAME FILE`."""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory


def _texts(path):
    with Path(path).open(encoding="utf-8") as lines:
        return [f"{record['title']} {record['text']}" for record in map(json.loads, lines)]


def _sift(path, size):
    from newsift import NoveltyFilter
    from newsift.feeds.files import read_articles

    articles = list(read_articles(path))
    with TemporaryDirectory() as state, NoveltyFilter(state) as novelty_filter:
        for start in range(0, len(articles), size):
            novelty_filter.sift(articles[start : start + size])


def semhash_model():
    """SemHash's own, unless SEMHASH_MODEL names another model2vec model."""
    from model2vec import StaticModel

    return StaticModel.from_pretrained(os.environ.get("SEMHASH_MODEL", "minishlab/potion-base-8M"))


def semhash(path):
    from semhash import SemHash

    SemHash.from_records(_texts(path), model=semhash_model()).self_deduplicate()


def minhash(path):
    from datasketch import MinHash, MinHashLSH

    index = MinHashLSH(threshold=0.9)
    words = ([word.encode() for word in set(text.lower().split())] for text in _texts(path))
    for number, signature in enumerate(MinHash.generator(words)):
        if not index.query(signature):
            index.insert(number, signature)


CONTENDERS = {
    "bulk": lambda path: _sift(path, 10**9),
    "singly": lambda path: _sift(path, 1),
    "semhash": semhash,
    "minhash": minhash,
}

if __name__ == "__main__":
    CONTENDERS[sys.argv[1]](sys.argv[2])
