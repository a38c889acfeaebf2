"""Fills a channel with a million articles in about two minutes, by analysing only the oldest.

The others are copies of those, with their own ids, stories and arrival times. In each copy's outline, every
term that under 1% of articles use is exchanged for another about as frequent. To the index they are thus
separate reports with the common words, and the list lengths, of a real channel of that size. A copy keeps
its original's text, which is read only if it becomes a source.
"""

from itertools import accumulate, pairwise

import msgspec
import numpy as np

from benchmarks.scale_stream import Stream
from newsift import NoveltyFilter
from newsift.index.outline import KEY_MASK, RECIPE, outline_of, unpack
from newsift.records import DEFAULT_CHANNEL, stable_id

ORIGINALS = 20_000
_BAND = 256


def fill(novelty_filter: NoveltyFilter, stream: Stream, numbers: range) -> None:
    """Writes the rows that delivering them would, but for their verdicts. The state must be empty."""
    originals = stream.articles(numbers.start, min(ORIGINALS, len(numbers)))
    stories = [stream.story(number) for number in numbers[:ORIGINALS]]
    texts = list(map(msgspec.json.encode, originals))
    entries, lengths = unpack([outline_of(novelty_filter.analyse(each)) for each in originals])
    bounds = list(pairwise(accumulate((4 * lengths).tolist(), initial=0)))
    keys, counts = np.unique(entries & KEY_MASK, return_counts=True)
    rare = keys[counts.argsort(kind="stable")][: (counts < len(originals) / 100).sum()]
    dice, exchanged = np.random.default_rng(0), np.arange(KEY_MASK + 1, dtype=np.uint32)
    for first in range(0, len(numbers), ORIGINALS):
        packed = (entries & ~np.uint32(KEY_MASK) | exchanged[entries & KEY_MASK]).tobytes()
        rows = [
            (number + 1, DEFAULT_CHANNEL, stable_id(str(number)), stable_id(str(first), str(story)),
             stream.arrival_of(number), text, RECIPE, packed[slice(*span)])
            for number, story, text, span in zip(numbers[first:], stories, texts, bounds, strict=False)
        ]  # fmt: skip
        for statement, width in (
            ("INSERT INTO delivered VALUES (?1, ?2, ?3, ?3, ?4, ?5, ?6)", 6),
            ("INSERT INTO revisions VALUES (?2, ?3, ?3, 0, ?4, ?5)", 5),
            ("INSERT INTO fingerprints VALUES (?2, ?3, ?3, ?3, ?4, ?5, NULL)", 5),
            ("INSERT INTO outlines VALUES (?1, ?7, ?8)", 8),
        ):
            novelty_filter.database.sql.executemany(statement, (row[:width] for row in rows))
        exchanged[rare] = rare[np.argsort(np.arange(len(rare)) // _BAND + dice.random(len(rare)))]


def is_copy(seq: int, number: int) -> bool:
    """`number` is that of the stored text."""
    return number < ORIGINALS < seq
