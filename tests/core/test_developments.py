"""What must get through, and what must not."""

import re

import pytest
from msgspec.structs import replace

from newsift import Article, NoveltyFilter, Settings
from newsift.intake import PublishedClock
from tests.core.samples import FIRE, OTTER, day, edited, stream


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Sixty", "Ninety"),
        ("four people", "eleven people"),
        ("Monday", "Friday"),
        ("$2.5 million", "$2.5 billion"),
        ("has approved", "has not approved"),
        ("has approved", "hasn't approved"),
        ("approved", "rejected"),
        ("$2.5 million", "-$2.5 million"),
        ("$2.5", "€2.5"),
        ("Hollin Timber is suing Brack Storage", "Brack Storage is suing Hollin Timber"),
        ("injured four", "killed four"),
        ("Four injured in", "[Retracted] Four injured in"),
        ("Four injured in", "FALSE ALARM - Four injured in"),
        ("Four injured in", "Owner arrested as four injured in"),
    ],
)
def test_a_changed_fact_is_an_update_that_shows_the_change(after, old, new):
    verdict = after([FIRE], edited(FIRE, old, new))
    assert verdict.kind == "update"
    assert any(old in change.was and new in change.now for change in verdict.changes)
    assert any(new in sentence for sentence in verdict.new_sentences)


@pytest.mark.parametrize(
    "added",
    [
        "Police have arrested the owner.",
        "One of them died in hospital overnight.",
        "Correction: an earlier version of this report named the wrong insurer.",
        "Residents should keep their windows shut.",
        "Update: 3 dead.",
        "Evacuate now.",
        "It is over.",
        "This was not true.",
    ],
)
def test_one_added_sentence_of_news_is_an_update(after, added):
    verdict = after([FIRE], replace(FIRE, id="b", text=f"{FIRE.text} {added}"))
    assert (verdict.kind, verdict.new_sentences) == ("update", [added])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Sixty", "60"),
        ("investigated.", "investigated"),
        (FIRE.title, f"{FIRE.title.title()}."),
        ("$2.5 million", "$2.5m"),
        ("$2.5 million", "$2,500,000"),
        ("$2.5 million", "more than $2 million"),
        ("service said", "service says"),
        ("A fire at", "DUNMARROW (Elm Wire) - A fire at"),
        ("A fire at", "By Ines Halloran\n\nA fire at"),
        ("Four injured", "BREAKING: Four injured"),
        ("investigated.", "investigated. Subscribe to our newsletter. Copyright 2026 Elm Post."),
        ("warehouse fire", "warehouse fire - The Ilver Argus"),
        ("warehouse fire", "warehouse fire (VIDEO)"),
        ("is being investigated.", "is being inv… [+2841 chars]"),
        ("investigated.", "investigated.</p><p>The post Four injured appeared first on Elm Post.</p>"),
        ("nearby homes", "near\u00adby&nbsp;homes"),
        ("worked through", "worked\nthrough"),
    ],
)
def test_spelling_and_furniture_are_not_news(after, old, new):
    assert after([FIRE], edited(FIRE, old, new)).kind in ("redundant", "duplicate")


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("Ilver end the first leg 2-1", "Ilver end the first leg 1-2"),
        ("Crash leaves 4 dead and 12 injured", "Crash leaves 12 dead and 12 injured"),
        ("Council proposes to ban scooters", "Council bans scooters"),
        ("Agency rates Tarvos bonds AA+", "Agency rates Tarvos bonds AA-"),
        ("Fennel 1.2.13 is out", "Fennel 1.21.3 is out"),
        ("Bank cuts its rate by 2%", "Bank cuts its rate to 2%"),
        ("Pellworth in talks to buy Castleby", "Pellworth denies it is in talks to buy Castleby"),
        ("Fennel login outage", "Fennel login outage - Resolved"),
        ("North line\nClosed\nSouth line\nOpen", "North line\nOpen\nSouth line\nClosed"),
        ("澜江大桥封闭至本周五", "澜江大桥封闭至下周五"),
    ],
)
def test_small_differences_that_change_the_news(after, was, now):
    assert after([Article(text=was)], Article(text=now)).deliver
    if "\n" not in was:
        assert after([Article(title=was)], Article(title=now)).deliver


@pytest.mark.parametrize(
    "added", ["One of the injured has died.", "The owner was arrested.", "Evacuate now."]
)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("worked through the night", "worked all night"),
        ("the fire service said", "according to the fire service"),
        (FIRE.title, "Dunmarrow warehouse blaze leaves four hurt"),
    ],
)
def test_a_rewording_does_not_hide_the_news_beside_it(after, added, old, new):
    reworded = edited(FIRE, old, new)
    verdict = after([FIRE], replace(reworded, text=f"{reworded.text} {added}"))
    assert verdict.deliver and added in verdict.new_sentences
    assert not any(change.was for change in verdict.changes)


def test_a_return_in_the_middle_of_an_article_gets_through():
    first = replace(
        FIRE, text=f"{FIRE.text} Buses on Mill Road are suspended. Shops are open.", published=day(1)
    )
    second = replace(edited(first, "suspended", "running"), published=day(2))
    with NoveltyFilter() as f:
        assert all(each.deliver for each in f.sift([first, second, replace(first, id="c", published=day(3))]))


def test_a_long_article_with_one_new_figure_gets_through(after):
    text = " ".join(f"Ward {n} of the hospital treated {n * 7} patients for smoke." for n in range(2, 90))
    long = replace(FIRE, text=f"{FIRE.text} {text}")
    assert after([long], edited(long, "treated 350", "treated 9000")).kind == "update"


def test_an_older_figure_is_a_repeat_and_a_dated_return_to_it_is_not(after):
    first = replace(FIRE, published=day(1))
    second = replace(edited(edited(FIRE, "four", "nine"), "Four", "Nine"), published=day(2))
    for repeat in (replace(FIRE, id="c"), edited(FIRE, "Sixty", "60", id="c")):
        kinds = [
            after([first, second], replace(repeat, published=at)).deliver for at in (None, day(1.5), day(3))
        ]
        assert kinds == [False, False, True]


def test_a_late_copy_is_no_return_when_the_update_only_added_a_fact(after):
    added = replace(FIRE, id="b", text=f"{FIRE.text} Police have arrested the owner.", published=day(2))
    assert not after(
        [replace(FIRE, published=day(1)), added], replace(FIRE, id="c", published=day(3))
    ).deliver


@pytest.mark.parametrize("same_id", [False, True])
@pytest.mark.parametrize("days_apart", [0.1, 5])
def test_every_turn_of_an_alert_gets_through(same_id, days_apart):
    titles = ["Tram line 4 suspended", "Tram line 4 running again"] * 6
    alerts = [
        Article(id="x" if same_id else str(n), title=title, published=day(n * days_apart))
        for n, title in enumerate(titles)
    ]
    with NoveltyFilter(clock=PublishedClock()) as f:
        verdicts = f.sift(alerts)
        assert all(verdict.deliver for verdict in verdicts)
        assert len({verdict.id for verdict in verdicts}) == len(alerts)
        assert f.sift([replace(alerts[-1], id="copy", published=alerts[-1].published)])[0].kind == "duplicate"


def test_a_look_alike_starts_its_own_story():
    template = "{0} reported a quarterly profit of ${1} million on Monday. The company kept its forecast."
    articles = [
        Article(title=f"{name} quarterly profit rises", text=template.format(name, profit))
        for name, profit in (("Pellworth Mills", 38), ("Castleby Glass", 9), ("Castleby Glass", 11))
    ]
    with NoveltyFilter() as f:
        first, other, corrected = f.sift(articles)
    assert (other.kind, corrected.kind) == ("new", "update")
    assert first.story != other.story == corrected.story


def test_a_look_alikes_figure_does_not_hide_a_correction(after):
    rate = "{} raises its deposit rate to {} pct"
    sources = [
        Article(title=rate.format("Fjordvik Bank", "three")),
        Article(title=rate.format("Tarvos Savings", "3-1/4")),
    ]
    assert after(sources, Article(title=rate.format("Fjordvik Bank", "3-1/4"))).deliver


def test_words_scattered_over_other_stories_do_not_hide_an_article(after):
    target = Article(
        title="Dock workers reject wage offer",
        text="Dock workers broke off talks with employers and rejected a wage offer, union sources said.",
    )
    others = [
        Article(
            title="Dock extension opens", text="Workers finished the new dock in May, port sources said."
        ),
        Article(
            title="Employers fear wage inflation",
            text="A bank survey of employers says talks broke no records.",
        ),
        Article(title="Union Steel rejects takeover offer", text="The board rejected the offer as too low."),
    ]
    assert after(others, target).deliver


def test_a_bare_headline_is_judged(after):
    source = Article(title="Ilver port shuts as gale approaches")
    assert after([source], Article(title="Ilver port closes as gale nears")).kind == "redundant"
    assert after([source], Article(title="Ilver port reopens after gale")).kind == "update"
    assert after([FIRE, OTTER], Article(title=FIRE.title)).kind == "redundant"


def test_chinese_is_judged(after):
    source = Article(
        id="a",
        title="澜江仓库起火 4人受伤",
        text="消防部门表示，澜江一家具仓库周一起火，造成4人受伤。起火原因正在调查。",
    )
    assert after([source], replace(source, id="b", text=source.text[:-9])).kind == "redundant"
    assert after([source], edited(source, "4人", "十一人")).kind == "update"
    assert after([source], edited(source, "受伤", "死亡")).kind == "update"


@pytest.mark.parametrize(
    "text",
    [
        "Der Bürgermeister hat am Montag seinen Rücktritt erklärt. Die Wahl findet im Mai statt.",
        "El alcalde anunció su dimisión el lunes. Las elecciones serán en mayo.",
        "Мэр города объявил об отставке в понедельник. Выборы пройдут в мае.",
        "市長は月曜日に辞任を表明しました。選挙は五月に行われます。",
    ],
)
def test_in_other_languages_an_excerpt_is_held_back_and_the_rest_is_news(after, text):
    whole, first = Article(id="a", text=text), Article(id="b", text=re.match(".+?[.。]", text)[0])
    assert after([whole], first).kind == "redundant"
    assert after([first], whole).deliver


def test_in_a_language_with_no_word_data_only_near_copies_are_held_back(after):
    text = "Meya wa jiji ametangaza kujiuzulu kwake siku ya Jumatatu. Uchaguzi utafanyika mwezi wa tano."
    source = Article(id="a", text=text, language="sw")
    assert after([source], replace(source, id="b", text=f"{text[:-1]}!")).kind == "redundant"
    verdict = after([source], replace(source, id="b", text=text.replace("jiji", "mji")))
    assert verdict.deliver


def test_a_very_long_article_is_judged_on_what_changed(after):
    long = replace(FIRE, text=" ".join(f"Stall {n} sold {n + 3} chairs." for n in range(3000)))
    assert after([long], edited(long, "sold 2903", "sold 8")).new_sentences == ["Stall 2900 sold 8 chairs."]
    assert not after([long], replace(long, id="b", text=long.text.partition("Stall 2000 ")[0])).deliver


@pytest.mark.parametrize("broken", ["encoder.reader.Reader.start", "classifier.network.OnnxNetwork.logits"])
def test_an_article_that_a_model_fails_on_is_delivered(monkeypatch, broken):
    with NoveltyFilter() as f:
        f.remember([FIRE])
        monkeypatch.setattr(f"newsift.{broken}", lambda *_: 1 / 0)
        (verdict,) = f.sift([edited(FIRE, "Sixty", "60")])
    assert verdict.deliver and "a model failed" in verdict.reason


def test_a_higher_threshold_never_delivers_more():
    articles, counts = stream(3, 80), []
    for threshold in (0, 0.35, 0.9):
        with NoveltyFilter(config=Settings(channels={"default": {"threshold": threshold}})) as f:
            f.remember(articles[:25])
            counts.append({at for at, verdict in enumerate(f.judge(articles[25:])) if verdict.deliver})
    assert counts[0] > counts[1] >= counts[2]


def test_a_late_report_of_an_older_toll_is_a_repeat_and_was_is_the_latest_state():
    reports = [
        ("Four killed as bus overturns near Orlam", 0),
        ("Nine killed as bus overturns near Orlam", 0.2),
        ("Orlam bus crash kills six", 0.1),
        ("Twelve killed as bus overturns near Orlam", 0.3),
    ]
    with NoveltyFilter() as f:
        verdicts = f.sift(
            Article(title=title, published=day(at), url=f"https://outlet{n}.example/")
            for n, (title, at) in enumerate(reports)
        )
    assert [verdict.deliver for verdict in verdicts] == [True, True, False, True]
    assert [change.was for change in verdicts[-1].changes] == [reports[1][0]]


@pytest.mark.parametrize(
    "text",
    [
        "?!",
        "the of and",
        "🔥🔥",
        "1" * 5000,
        "9.9.9 ² ½ ٣ 1e999",
        "a" * 100_000,
        "一" * 10_000,
        "It İs to",
        "\x00 x",
    ],
)
def test_odd_text_is_judged_without_failure(after, text):
    odd = replace(FIRE, id="b", text=f"{FIRE.text} {text}")
    for sources, article in (
        ([FIRE], odd),
        ([odd], FIRE),
        ([Article(id="a", title=text)], Article(id="a", text=text)),
    ):
        assert "failed" not in after(sources, article).reason
