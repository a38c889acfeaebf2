import numpy as np
import pytest

from newsift.index.outline import MAX_TERMS, Comparer, mutual_cosines, outline
from newsift.index.sketch import SCALE, cosines, sketch
from tests.index.samples import bag, outlined, words


@pytest.fixture(scope="module")
def bags():
    random = np.random.default_rng(0)
    base = words(random, 200)
    return [bag(base[:shared] + words(random, 200 - shared)) for shared in range(200, -1, -5)] + [bag([])]


def test_outlines_give_the_cosine_of_their_bags(bags):
    outlines = list(map(outline, bags))
    assert Comparer()(outlines[0], outlines) == pytest.approx(cosines(bags[0], bags), abs=0.01)


def test_a_batch_gets_the_very_cosines_that_stored_articles_do(bags):
    random = np.random.default_rng(1)
    outlines = [*map(outline, bags), *(outlined(words(random, 400)) for _ in range(60))]
    compare = Comparer()
    assert (mutual_cosines(outlines) == np.tril([compare(each, outlines) for each in outlines], -1)).all()


def test_a_batch_may_share_no_term():
    assert not mutual_cosines([outlined([1]), outlined([2]), outlined([])]).any()


def test_a_very_long_article_has_a_bounded_outline_that_still_matches_its_copy():
    long, copy = outlined(range(20_000)), outlined(range(1, 20_001))
    assert len(long) == 4 * MAX_TERMS
    assert Comparer()(long, [copy])[0] > 0.99


def test_sketches_estimate_the_cosine_in_numbers_that_half_precision_holds(bags):
    sketches = sketch(list(map(outline, bags)))
    assert sketches @ sketches[0] / SCALE**2 == pytest.approx(cosines(bags[0], bags), abs=0.16)
    assert (sketches.astype(np.float16) == sketches).all()
