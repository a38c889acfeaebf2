import sqlite3
from contextlib import closing

from newsift import Article, NoveltyFilter

BRIDGE = Article(id="a", title="Мосты через Вель закрыты после штормов", text="Паромы отменены.")
# What 0.1.0 stored for it, under its recipe: words that were neither stemmed nor weighed.
RELEASED_OUTLINE = bytes.fromhex("8aff4e5d59334d5d60704a5d4ed6495d1b7f485dd6ee455da718cf472310ce47")


def test_a_released_memory_is_indexed_again_from_its_text(tmp_path):
    with NoveltyFilter(tmp_path) as novelty_filter:
        novelty_filter.remember([BRIDGE])
    with closing(sqlite3.connect(tmp_path / "newsift.sqlite")) as sql, sql:
        sql.execute("UPDATE outlines SET recipe = 2, outline = ?", (RELEASED_OUTLINE,))
    with NoveltyFilter(tmp_path) as novelty_filter:
        (verdict,) = novelty_filter.judge([Article(title="Из-за шторма закрыт мост и отменён паром")])
    assert [source.id for source in verdict.sources] == ["a"]
