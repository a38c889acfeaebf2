import numpy as np
import pytest

from newsift.index.flat import SCALE, sketch
from newsift.index.outline import MAX_TERMS, Comparer, outline
from tests.index.samples import bag, outlined, words


@pytest.fixture(scope="module")
def bags():
    random = np.random.default_rng(0)
    base = words(random, 200)
    return [bag(base[:shared] + words(random, 200 - shared)) for shared in range(200, -1, -5)] + [bag([])]


def cosines_with_first(bags):
    first = dict(zip(*bags[0], strict=True))
    return [sum(first.get(term, 0) * weight for term, weight in zip(*each, strict=True)) for each in bags]


def test_outlines_give_the_cosine_of_their_bags(bags):
    outlines = list(map(outline, bags))
    assert Comparer()(outlines[0], outlines) == pytest.approx(cosines_with_first(bags), abs=0.01)


def test_a_very_long_article_has_a_bounded_outline_that_still_matches_its_copy():
    long, copy = outlined(range(20_000)), outlined(range(1, 20_001))
    assert len(long) == 4 * MAX_TERMS
    assert Comparer()(long, [copy])[0] > 0.99


def test_sketches_estimate_the_cosine_in_numbers_that_half_precision_holds(bags):
    sketches = sketch(list(map(outline, bags)))
    assert sketches @ sketches[0] / SCALE**2 == pytest.approx(cosines_with_first(bags), abs=0.16)
    assert (sketches.astype(np.float16) == sketches).all()
