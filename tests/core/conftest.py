from itertools import count

import pytest

from newsift import NoveltyFilter


@pytest.fixture(scope="session")
def after():
    """The verdict on an article, after some others were delivered."""
    channels = (f"c{number}" for number in count())
    with NoveltyFilter() as novelty_filter:

        def judge(sources, article):
            channel = next(channels)
            novelty_filter.remember(sources, channel)
            return novelty_filter.judge([article], channel)[0]

        yield judge
