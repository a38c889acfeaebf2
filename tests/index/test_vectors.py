"""Every kind of index. `gpu` is the GPU's logic, on a CPU index that only adds and searches."""

import logging

import faiss
import numpy as np
import pytest

from newsift.index import inverted, vectors
from newsift.index.flat import FlatKind
from newsift.index.gpu import on_gpu
from newsift.index.outline import Comparer
from newsift.index.sketch import WIDTH
from newsift.index.vectors import Entry, VectorIndex
from tests.index.samples import outlined, words

compare = Comparer()


class WithinGpuLimits:
    def __init__(self):
        self._index = faiss.IndexScalarQuantizer(
            WIDTH, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        )
        self.add = self._index.add

    def search(self, queries, count):
        assert 0 < count <= 2048
        return self._index.search(queries, count)


@pytest.fixture(params=["flat", "inverted", "by size", "gpu"])
def index(request, monkeypatch):
    monkeypatch.setattr(vectors, "RANKED_WHOLE", 0)
    if request.param == "inverted":
        monkeypatch.setattr(vectors, "SHAPES", {1: inverted.Shape(2**14, 1200)})
    elif request.param == "by size":
        request.getfixturevalue("small_tiers")
    return VectorIndex(compare, FlatKind(WithinGpuLimits, 256) if request.param == "gpu" else None)


def add(index, texts):
    """Each arrives at the time of its number."""
    index.add([Entry(seq, seq, outlined(text)) for seq, text in texts.items()])


def found(index, text, oldest=0):
    [(seqs, scores)] = index.search([outlined(text)], [oldest])
    return seqs[np.argsort(-scores)].tolist()


def test_an_empty_index_and_an_article_without_terms(index):
    assert found(index, [1, 2]) == []
    add(index, {1: [], 2: [1, 2]})
    assert found(index, [1, 2])[0] == 2
    assert not index.search([outlined([])], [0])[0][1].any()
    index.remove([1, 2])
    assert (len(index), found(index, [1, 2])) == (0, [])
    add(index, {3: [1, 2]})
    assert found(index, [1, 2]) == [3]


@pytest.mark.parametrize("seed", range(2))
def test_rewrites_are_found_and_removed_articles_never_are(index, seed):
    random, present, seq = np.random.default_rng(seed), {}, 0
    for step in range(40):
        new = {seq + 3 * n: words(random) for n in range(1, random.integers(2, 120 if step < 25 else 5))}
        add(index, new)
        present, seq = present | new, max(new)
        oldest = list(present)[: len(present) // (30 if step < 15 else 5)]
        gone = {*oldest, *random.choice(list(present), 2).tolist()} - {seq}
        index.remove(list(gone))
        gone_texts = [present.pop(each) for each in gone]
        assert len(index) == len(present)
        for text in gone_texts[:3]:
            assert set(found(index, text)) <= present.keys()
        for wanted in random.choice(list(present), 3).tolist():
            assert found(index, present[wanted][:25] + words(random, 15))[0] == wanted


@pytest.mark.parametrize("overflowing", [False, True])
def test_the_latest_of_many_near_copies_is_found_though_others_are_closer(index, monkeypatch, overflowing):
    if overflowing:
        monkeypatch.setattr(inverted, "LONGEST_LIST", 500)
    random = np.random.default_rng(0)
    common = words(random)
    for first in range(1, 1500, 100):
        add(index, {seq: [*common, 300_000 + seq] for seq in range(first, first + 100)})
    add(index, {2000: common[5:] + words(random, 5)})
    add(index, {seq: words(random) for seq in range(2001, 2100)})
    seqs = found(index, [*common, 300_007])
    assert seqs[0] == 7 or overflowing
    assert 2000 in seqs


def test_articles_past_the_window_do_not_hide_a_current_one(index):
    common = words(np.random.default_rng(0))
    add(index, {seq: [*common, 300_000 + seq] for seq in range(1, 500)})
    add(index, {500: common[:15]})
    assert found(index, common, oldest=500) == [500]


def test_an_index_that_is_read_again_answers_as_one_that_lived_through_expiry(small_tiers):
    random, index = np.random.default_rng(0), VectorIndex(compare, None)
    entries = [Entry(seq, seq, outlined(words(random))) for seq in range(4000)]
    for first in range(0, 4000, 100):
        index.add(entries[first : first + 100])
        if first >= 1500:
            index.remove(range(first - 1500, first - 1400))
    queries = [outlined(words(random)) for _ in range(50)]
    again = VectorIndex(compare, None, [entries[-1500:]])
    for lived, read in zip(index.search(queries, [0] * 50), again.search(queries, [0] * 50), strict=True):
        assert sorted(lived[0]) == sorted(read[0])
    # What has expired takes little room.
    held = [each._finder._index.invlists.compute_ntotal() for each in (index, again)]
    assert held[0] < 2 * held[1]
    assert len(index._rows._seqs) < 2200


@pytest.mark.skipif(faiss.get_num_gpus() > 0, reason="this faiss has a GPU")
def test_without_gpu_support_the_memory_says_so_and_uses_the_cpu(caplog):
    with caplog.at_level(logging.WARNING):
        assert on_gpu.__wrapped__() is None
    assert "searched on the CPU" in caplog.text


@pytest.mark.skipif(faiss.get_num_gpus() == 0, reason="needs faiss-gpu and a GPU")
def test_the_gpu_finds_what_the_cpu_does():
    random = np.random.default_rng(0)
    texts = {seq: words(random) for seq in range(1, 3000)}
    indexes = VectorIndex(compare, on_gpu()), VectorIndex(compare, None)
    for index in indexes:
        add(index, texts)
        index.remove(range(1, 2000))
        assert all(found(index, texts[seq][:25])[0] == seq for seq in range(2000, 3000, 10))
