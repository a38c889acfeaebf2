"""Every kind of segment. `gpu` is the GPU's logic, on a CPU index that only adds and searches."""

import logging

import faiss
import numpy as np
import pytest

from newsift.index import postings
from newsift.index.channel import ChannelIndex
from newsift.index.flat import ON_CPU, WIDTH, Device, on_gpu
from newsift.index.outline import Comparer
from tests.index.samples import outlined, words

compare = Comparer()


class WithinGpuLimits:
    def __init__(self):
        self._index = faiss.IndexScalarQuantizer(
            WIDTH, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        )
        self.add = self._index.add

    @property
    def ntotal(self):
        return self._index.ntotal

    def search(self, queries, count):
        assert 0 < count <= min(2048, self.ntotal)
        return self._index.search(queries, count)


@pytest.fixture(params=["flat", "merged", "gpu"])
def index(request, small_segments):
    devices = {"flat": ON_CPU, "merged": small_segments, "gpu": Device(WithinGpuLimits, 256, 0)}
    return ChannelIndex(compare, devices[request.param])


def add(index, texts):
    """Each arrives at the time of its number."""
    index.add([(seq, seq, outlined(text)) for seq, text in texts.items()])


def found(index, text, oldest=0):
    [(seqs, scores)] = index.search([outlined(text)], [oldest])
    return seqs[np.argsort(-scores)].tolist()


def test_an_empty_index_and_an_article_without_terms(index):
    assert found(index, [1, 2]) == []
    add(index, {1: [], 2: [1, 2]})
    assert found(index, [1, 2])[0] == 2
    assert not next(index.search([outlined([])], [0]))[1].any()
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
        monkeypatch.setattr(postings, "LONGEST_LIST", 50)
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


def test_an_index_that_is_read_again_answers_as_one_that_lived_through_expiry(small_segments):
    random = np.random.default_rng(0)
    index, again = ChannelIndex(compare, small_segments), ChannelIndex(compare, small_segments)
    texts = [words(random) for _ in range(4000)]
    for first in range(0, 4000, 80):
        add(index, dict(enumerate(texts[first : first + 80], first)))
        found(index, texts[first])
        if first >= 1600:
            index.remove(range(first - 1600, first - 1520))
    add(again, dict(enumerate(texts[2400:], 2400)))
    for seq in range(2400, 4000, 32):
        query = texts[seq][:15] + words(random, 25)
        assert found(index, query)[0] == found(again, query)[0] == seq
    # What has expired takes little room, and the segments are few.
    assert sum(len(each.seqs) for each in index._segments) <= 1800 and len(index._segments) <= 7


@pytest.mark.skipif(faiss.get_num_gpus() > 0, reason="this faiss has a GPU")
def test_without_gpu_support_the_memory_says_so_and_uses_the_cpu(caplog):
    with caplog.at_level(logging.WARNING):
        assert on_gpu.__wrapped__() is ON_CPU
    assert "searched on the CPU" in caplog.text


@pytest.mark.skipif(faiss.get_num_gpus() == 0, reason="needs faiss-gpu and a GPU")
def test_the_gpu_finds_what_the_cpu_does():
    random = np.random.default_rng(0)
    texts = {seq: words(random) for seq in range(1, 3000)}
    indexes = ChannelIndex(compare, on_gpu()), ChannelIndex(compare, ON_CPU)
    for index in indexes:
        add(index, texts)
        index.remove(range(1, 2000))
        assert all(found(index, texts[seq][:25])[0] == seq for seq in range(2000, 3000, 10))
