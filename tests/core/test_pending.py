import threading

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


def test_a_thread_that_waits_answers_what_the_busy_threads_have_not_begun():
    begun, helped, answered_on = threading.Event(), threading.Event(), {}

    def answer(numbers):
        answered_on[numbers[0]] = threading.current_thread()
        if numbers == [1]:
            begun.set()
            assert helped.wait(30)
        helped.set()
        return numbers

    batcher = Batcher(answer, size=1, threads=1)
    answers = [batcher.submit(1), batcher.submit(2)]
    assert begun.wait(30)
    assert Pending(awaited(answers)).result() == [1, 2]
    assert answered_on[1] is not answered_on[2] is threading.current_thread()


def test_an_interrupted_batch_leaves_nobody_waiting():
    def interrupt(numbers):
        raise KeyboardInterrupt

    batcher = Batcher(interrupt)
    first, second = batcher.submit(1), batcher.submit(2)
    with pytest.raises(KeyboardInterrupt):
        first.exception()
    assert second.done()
