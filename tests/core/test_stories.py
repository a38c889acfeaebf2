from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from newsift import Article, NoveltyFilter, Settings
from newsift.classifier import stories
from newsift.classifier.stories import Storyteller
from newsift.records import DAY
from newsift.store.changes import Delivered, Joined, Lapsed

START = datetime(2031, 3, 4, 8, tzinfo=UTC)
FIRE = [
    (
        "Fire engulfs Tarvold tower block",
        "Firefighters are battling a blaze at the Kestrel Court flats in Tarvold.",
    ),
    (
        "Nine dead in Tarvold tower fire",
        "The blaze at Kestrel Court killed nine residents, Tarvold firefighters said.",
    ),
    (
        "Builders arrested over Kestrel Court fire",
        "Tarvold police held two contractors after the deadly tower blaze.",
    ),
]
OTHERS = [
    ("Orlam wins the chess final", "The champion took the last game in forty moves."),
    ("Wheat prices fall after record harvest", "Farmers expect lower incomes this year."),
    ("New vaccine cuts flu in children", "Doctors welcomed the results of a large trial."),
    ("Singer cancels her autumn tour", "Fans will get their money back."),
]


def feed(pairs, **fields):
    return [
        Article(title=title, text=text, published=START + timedelta(hours=at), **fields)
        for at, (title, text) in enumerate(pairs)
    ]


def groups(articles):
    with NoveltyFilter(config=Settings(channels={"default": {"threshold": 0}})) as novelty_filter:
        found = [verdict.story for verdict in novelty_filter.sift(articles)]
    return [found.index(story) for story in found]


def test_a_story_follows_its_event():
    assert groups(feed([FIRE[0], *OTHERS[:2], *FIRE[1:]])) == [0, 1, 2, 0, 0]


def test_a_like_event_elsewhere_is_another_story():
    floods = [
        (
            f"Floods kill {dead} in {land}",
            f"Heavy rain swept away homes near {town}, officials in {land} said.",
        )
        for dead, land, town in ((21, "Zambia", "Lusaka"), (14, "Honduras", "Tegucigalpa"))
    ]
    assert groups(feed([*OTHERS, *floods]))[-2:] == [4, 5]


def test_what_a_feed_puts_on_every_item_counts_for_nothing():
    footer = (
        "Subscribe to Zendrix Gadget Digest for Quorvath reviews, Pellumbra podcasts and Ostrakon vouchers."
    )
    dressed = [(f"{title} - Zendrix Gadget Digest", f"{text} {footer}") for title, text in OTHERS + FIRE]
    assert groups(feed(dressed, feed="https://zendrix.example/rss")) == [0, 1, 2, 3, 4, 4, 4]


@pytest.mark.parametrize(
    "translation",
    [
        (
            "Neun Tote bei Hochhausbrand in Tarvold",
            "Bei dem Feuer im Kestrel Court starben neun Bewohner. 120 Feuerwehrleute bekämpften die Flammen"
            " die ganze Nacht, und die Polizei untersucht die Ursache des Brandes.",
        ),
        (
            "Девять человек погибли при пожаре в высотном доме",
            "Огонь убил девять жителей здания. 120 пожарных всю ночь боролись с пламенем, а полиция"
            " расследует причину пожара.",
        ),
    ],
)
def test_a_translation_joins_its_story_and_is_delivered(translation):
    original = (
        "Nine dead in Tarvold tower fire",
        "The blaze at Kestrel Court killed nine residents. 120 firefighters fought the flames all night,"
        " and police are investigating the cause of the fire.",
    )
    unrelated = (
        "Die Bundesbank senkt ihre Prognose",
        "Die Wirtschaft wächst in diesem Jahr langsamer als erwartet.",
    )
    with NoveltyFilter() as novelty_filter:
        *_, first, other, translated = novelty_filter.sift(feed([*OTHERS, original, unrelated, translation]))
    assert (translated.story, translated.deliver, other.story) == (first.story, True, other.id)


@pytest.fixture
def split_story(monkeypatch):
    """Two stories on one fire, which the model is told to join as soon as it considers them."""
    monkeypatch.setattr(stories, "_SAME_STORY", 0.0)
    return [
        Delivered("default", name, article, name, START.timestamp())
        for name, article in zip("ab", feed(FIRE[:2]), strict=True)
    ]


@pytest.mark.parametrize("restart", [False, True])
def test_joined_stories_stay_joined(tmp_path, split_story, restart):
    (bridge,) = feed(
        [("Tarvold tower fire toll rises to 15", "The Kestrel Court blaze has killed 15 residents.")]
    )
    later = [feed(FIRE)[2], replace(bridge, id="copy")]

    def opened():
        return NoveltyFilter(tmp_path, clock=lambda _: START.timestamp())

    with opened() as novelty_filter:
        novelty_filter.apply(split_story)
        verdicts = novelty_filter.sift([bridge] if restart else [bridge, *later])
    with opened() as novelty_filter:
        verdicts += novelty_filter.sift(later) if restart else []
        assert len(novelty_filter.memory.in_story("default", verdicts[0].story, 9)) == 4
    assert sorted([verdicts[0].story, *verdicts[0].joined]) == ["a", "b"]
    assert [(each.story, each.joined) for each in verdicts[1:]] == [(verdicts[0].story, [])] * 2


def test_a_copy_of_an_article_gets_the_id_that_its_story_has_now():
    with NoveltyFilter(clock=lambda _: 0.0) as novelty_filter:
        (first,) = novelty_filter.sift(feed(FIRE[:1]))
        novelty_filter.apply([Joined("default", first.story, "b", 0), Joined("default", "b", "c", 0)])
        (copy,) = novelty_filter.sift([replace(first.article, id="copy")])
        assert (copy.kind, copy.story) == ("duplicate", "c")
        novelty_filter.memory.note_time([day * DAY for day in range(92)])
        assert Lapsed("joined", "default", "b") in novelty_filter.expired("default", 91 * DAY)


def test_batches_and_restarts_do_not_change_stories(tmp_path):
    articles = feed([each for pair in zip(FIRE, OTHERS, strict=False) for each in pair], feed="wire")
    with NoveltyFilter() as novelty_filter:
        together = novelty_filter.sift(articles)
    apart = []
    for article in articles:
        with NoveltyFilter(tmp_path) as novelty_filter:
            apart += novelty_filter.sift([article])
    assert [each.story for each in apart] == [each.story for each in together]


@pytest.mark.parametrize(
    "broken", ["newsift.encoder.marks._news_weights", f"{Storyteller.__module__}._networks"]
)
def test_when_the_story_model_fails_articles_are_delivered(monkeypatch, broken):
    with NoveltyFilter() as novelty_filter:
        novelty_filter.sift(feed(FIRE[:1]))
        monkeypatch.setattr(broken, lambda: 1 / 0)
        verdicts = novelty_filter.sift(feed(FIRE[1:]))
    assert all(each.deliver and "the story model failed" in each.reason for each in verdicts)
