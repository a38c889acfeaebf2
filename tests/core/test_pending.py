import pytest

from newsift.encoder.pending import Batcher, Pending, awaited


def doubled_twice(batcher, number):
    (once,) = yield from awaited([batcher.submit(number)])
    (twice,) = yield from awaited([batcher.submit(once)])
    return twice


def test_articles_that_wait_together_share_each_batch():
    batches = []
    batcher = Batcher(lambda numbers: batches.append(numbers) or [2 * each for each in numbers])
    pending = [Pending(doubled_twice(batcher, number)) for number in (1, 2, 3)]
    assert not any(each.done() for each in pending)
    assert [each.wait() or each.done() for each in pending] == [False] * 3
    assert [each.result() for each in pending] == [4, 8, 12]
    assert batches == [[1, 2, 3], [2, 4, 6]]


def test_a_failed_batch_fails_each_who_asked():
    batcher = Batcher(lambda numbers: [1 / each for each in numbers])
    for each in [Pending(doubled_twice(batcher, number)) for number in (0, 1)]:
        with pytest.raises(ZeroDivisionError):
            each.result()
