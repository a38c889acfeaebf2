import pytest

from newsift import Article, NoveltyFilter
from newsift.errors import InputError
from newsift.fields import article_from_fields
from newsift.records import Verdict
from newsift.stream.kafka.clients import Outgoing
from newsift.stream.kafka.fitting import fitted
from tests.web.site import verdict

CDN = "https://cdn.example"


def digest(address):
    return Article(title="Photo", image=address).digest()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (f"{CDN}/101.png?w=300&s=ab12", f"{CDN}/101.png?w=900&s=cd34"),
        (f"{CDN}/quay.jpg?Expires=1&Signature=a", f"{CDN}/quay.jpg?Signature=b&Expires=2"),
        (f"{CDN}/get?id=4&X-Amz-Date=1&utm_source=a", f"{CDN}/get?id=4&X-Amz-Date=2"),
        (f"{CDN}/quay-300x200.jpg", f"{CDN}/quay.jpg"),
        ("http://img1.vell.example/quay.jpg", "https://img2.vell.example/quay.jpg"),
        ("https://count.example/redirect.mp3/files.example/e1.mp3", "https://files.example/e1.mp3?t=9"),
    ],
)
def test_two_addresses_of_one_file_have_one_digest(one, other):
    assert digest(one) == digest(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (f"{CDN}/101.png", f"{CDN}/102.png"),
        (f"{CDN}/1/photo.png", f"{CDN}/2/photo.png"),
        (f"{CDN}/latest.png?t=1", f"{CDN}/latest.png?t=2"),
        (f"{CDN}/radio4.mp3?episode=1", f"{CDN}/radio4.mp3?episode=2"),
        ("https://a.example/1.png", "https://b.example/1.png"),
        (f"{CDN}/101.png", None),
    ],
)
def test_the_same_words_with_another_file_have_another_digest(one, other):
    assert digest(one) != digest(other)


def test_the_digest_of_words_alone_is_the_released_one():
    assert Article(title="Photo", url="https://a.example/1").digest() == "3bb4914d3840e4fa3885"


def test_posts_without_words_are_each_delivered_once():
    posts = [Article(**{name: f"{CDN}/{name}{n}"}) for name in ("url", "image", "enclosure") for n in (1, 2)]
    with NoveltyFilter() as novelty_filter:
        assert [verdict.deliver for verdict in novelty_filter.sift(posts * 2)] == [True] * 6 + [False] * 6


def test_an_article_judged_before_pictures_counted_is_not_judged_again():
    fields = {"title": "Photo", "published": "2024-01-02"}
    with NoveltyFilter() as novelty_filter:
        novelty_filter.sift([fields])
        assert novelty_filter.sift([fields | {"image": f"{CDN}/1.png"}])[0].kind == "seen"


@pytest.mark.parametrize("field", ["url", "image", "enclosure"])
def test_a_wordless_post_with_a_huge_address_is_cut_to_fit_a_kafka_record(field):
    whole = verdict("", article={field: f"{CDN}/{'a' * 50_000}"})
    record = fitted(Outgoing("verdicts", b"", whole.to_json()), whole, 5000)
    assert (record.size <= 5000, Verdict.from_json(record.value).truncated) == (True, True)


def test_only_an_address_is_taken_for_a_picture():
    article = article_from_fields({"title": "A", "image": {"id": 3}, "urlToImage": f"{CDN}/1.png"})
    assert (article.image, article.extra["image"]) == (f"{CDN}/1.png", {"id": 3})


@pytest.mark.parametrize("form", [str, lambda text: Article(text=text), lambda text: {"text": text}])
def test_the_size_limit_holds_for_every_form_of_article(form):
    with NoveltyFilter() as novelty_filter, pytest.raises(InputError, match="over 1 MB"):
        novelty_filter.sift([form("é" * 500_001)])
