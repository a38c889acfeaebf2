import pytest

from newsift.outlets import outlet_of
from newsift.records import Article

AGGREGATED = "https://news.gather.example/articles/1"


@pytest.mark.parametrize(
    ("fields", "outlet"),
    [
        ({"url": "https://WWW.Post.example/1", "feed": "https://feeds.other.example/rss"}, "post.example"),
        ({"url": "https://me:key@news.post.co.uk:8443/1"}, "post.co.uk"),
        ({"url": "https://ann.github.io/1"}, "ann.github.io"),
        ({"url": "http://127.0.0.1:8001/1"}, "127.0.0.1:8001"),
        ({"url": AGGREGATED, "extra": {"source": " Harbour  Courier"}}, "harbour courier"),
        ({"url": AGGREGATED, "extra": {"source": {"title": "P", "url": "https://a.p.example"}}}, "p.example"),
        ({"url": AGGREGATED, "extra": {"source": {"id": None, "name": "Post"}}}, "post"),
        ({"url": AGGREGATED, "extra": {"source": [7]}}, "gather.example"),
        ({"url": "http://[broken", "feed": "https://rss.post.example/?key=secret"}, "post.example"),
        ({"feed": "wire"}, "wire"),
        ({}, ""),
    ],
)
def test_the_outlet_is_the_publisher(fields, outlet):
    assert outlet_of(Article(title="Ferry strike", **fields)) == outlet
