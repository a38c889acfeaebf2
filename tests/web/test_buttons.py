import json
import subprocess

import pytest

from newsift import Article, NoveltyFilter
from newsift.records import Arrival, Wanted
from newsift.store.requests import FOLDER_NAME, PollNow, Requests
from newsift.training.cases import FEEDBACK
from newsift.training.threshold import fit_threshold, would_change
from newsift.web.server import serve
from tests.support import NEWSIFT, free_port
from tests.web.running import publisher, running
from tests.web.site import eventually, get, post, press, reported, verdict

CORRECTIONS = "/channels/default/corrections"


def files(site):
    return {file: file.read_bytes() for file in site.folder.rglob("*.json*")}


def test_a_muted_story_leaves_every_list_until_it_is_unmuted(site):
    site.add(*reported("Chess final", 1))
    site.add(*(fire := reported("Depot fire", 3)))
    lists = ["/", "/channels/default/latest", "/channels/default.atom", "/channels/default/digest.json"]
    had = {"If-None-Match": site.get("/channels/default.atom").headers["ETag"]}
    press(site.url, "/", "Mute this story")
    site.add(verdict("Depot owner held", kind="update", after=fire[0]))
    assert all("Chess" in (text := site.get(path, had).text) and "Depot" not in text for path in lists)
    assert site.get(CORRECTIONS).texts(".muted a") == ["Depot fire"]
    press(site.url, f"/stories/{fire[0].story}", "Unmute this story")
    assert all("Depot owner held" in site.get(path).text for path in lists)


@pytest.mark.parametrize("words", ["Mute this story", "I knew this", "I wanted this", "Poll now"])
def test_a_button_needs_the_pages_key_and_a_right_id(site, words):
    site.configure(feeds=["https://a.example/rss"])
    first = site.add(*reported("Depot fire", 2))
    action, fields = site.get("/feeds" if words == "Poll now" else f"/stories/{first.id}").form(words)
    for changed, headers in (({"key": ""}, {}), ({"key": "é"}, {}), ({}, {"Sec-Fetch-Site": "same-site"})):
        assert post(site.url + action, fields | changed, headers).status == 403
    assert site.get(f"{action}?key={fields['key']}").status == 404
    parts = action.split("/")
    wrong = post(
        site.url + "/".join([*parts[:2], *["nope"] * (len(parts) - 3), parts[-1]]), fields | {"feed": "nope"}
    )
    assert (wrong.status, "“nope”" in wrong.text, files(site)) == (404, True, {})


@pytest.mark.parametrize(
    "back", ["//a.example", "/\\a.example", "https://a.example", "/\r\nA: b", "/\t/a.example"]
)
def test_a_button_leads_back_only_to_this_site(site, back):
    site.add(verdict("Depot fire"))
    action, fields = site.get("/").form("Mute this story")
    assert post(site.url + action, fields | {"back": back}).headers["Location"].startswith("/?done=")


def test_buttons_do_not_wait_for_the_judge(site):
    first = site.add(*reported("Depot fire", 2))
    with site.database.transaction():
        for words in ("I wanted this", "I knew this", "Mute this story"):
            assert press(site.url, f"/stories/{first.id}", words).texts("[role=status]")


def test_corrections_become_cases_and_the_page_offers_the_threshold_that_fits(site):
    site.configure(channels={"default": {"threshold": 0.5}})
    first = verdict("Depot fire")
    held = {n: verdict(f"Scored {n}", kind="redundant", after=first, novelty=n) for n in (0.1, 0.312, 0.4)}
    site.add(first, *held.values(), known := verdict("Known", kind="update", after=first, novelty=0.2))
    press(site.url, f"/verdicts/{held[0.312].id}", "I wanted this")
    assert press(site.url, f"/verdicts/{known.id}", "I knew this").texts(".answered") == ["You knew this"]
    cases = [json.loads(line) for line in (site.folder / FEEDBACK).read_text().splitlines()]
    assert [(case["deliver"], case["sources"][0]["title"]) for case in cases] == [
        (True, "Depot fire"),
        (False, "Depot fire"),
    ]
    page = site.get(CORRECTIONS)
    assert page.texts("pre") == ["[channels.default] threshold = 0.31"]
    assert page.texts(".examples li > a") == ["Scored 0.4", "Scored 0.312"]
    assert press(site.url, CORRECTIONS, "Withdraw").texts(".corrected li > a") == ["Scored 0.312"]


@pytest.mark.parametrize(
    ("answers", "threshold"),
    [
        ([], 0.5),
        ([(0.6, False), (0.7, False), (0.9, True)], 0.71),
        ([(0.3, True), (0.6, False)], 0.3),  # they conflict, and hiding costs more
        ([(1.0, False)], 0.5),
    ],
)
def test_the_fitted_threshold(answers, threshold):
    first = verdict("Depot fire")
    corrections = [(verdict("A", kind="update", after=first, novelty=n), wanted) for n, wanted in answers]
    copy = verdict("A", kind="duplicate", after=first, novelty=0.05)
    assert fit_threshold([*corrections, (copy, True)], 0.5).threshold == threshold


def test_a_higher_threshold_would_not_hold_what_a_guard_delivered():
    first = verdict("Depot fire")
    updates = [verdict("A", kind="update", after=first, novelty=n) for n in (0.2, 0.6, 0.7)]
    assert [would_change(each, 0.5, 0.7) for each in updates] == [False, True, False]


def test_a_wanted_article_is_delivered_once_and_then_counts_as_evidence():
    article = Article(id="a", title="Teenager wins the Vell chess final", text="She beat the champion.")
    wish = Arrival(article, "default", 1.0, wanted=Wanted("held"))
    with NoveltyFilter(clock=lambda article: 2.0) as sifter:
        (granted, again), changes = sifter.decide([wish, wish])
        sifter.apply(changes)
        assert [each.kind for each in (granted, again, *sifter.decide([wish]).verdicts)] == [
            "new",
            "seen",
            "seen",
        ]
        copy, longer = sifter.sift(
            [
                Article(id="b", title=article.title, text=article.text),
                Article(title=article.title, text="She beat the champion, it seems."),
            ]
        )
    assert (granted.deliver, copy.kind) == (True, "duplicate")
    assert copy.sources[0].verdict == longer.sources[0].verdict == granted.id


def test_a_damaged_request_is_dropped_and_the_others_are_done(store):
    (requests := Requests(store.database)).add("wire", PollNow("wire"))
    (store.folder / FOLDER_NAME / "damaged.v1.json").write_bytes(b'{"type": "poll", "feed": "\xff"}')
    assert list(requests.take()) == [PollNow("wire")]
    assert requests.waiting_since() is None


def test_after_a_failure_only_the_requests_that_were_not_done_wait(store):
    requests, asked = Requests(store.database), []
    for feed in "abc":
        requests.add(feed, PollNow(feed))
    with pytest.raises(ConnectionError):
        for request in requests.take():
            if asked:
                raise ConnectionError
            asked.append(request.feed)
    assert sorted(asked + [request.feed for request in requests.take()]) == list("abc")


def test_a_running_newsift_polls_and_delivers_when_asked(tmp_path):
    url, settings = f"http://127.0.0.1:{(port := free_port())}", tmp_path / "newsift.toml"
    with publisher() as wire:
        wire.items.append(("Teenager wins chess final", "She beat the champion."))
        feed = wire.settings.replace("0.005", "600")
        settings.write_text(f'[channels.default]\nkeywords = ["ferry strike"]\n{feed}')
        command = [*NEWSIFT, "run", "--config", settings, "--state", tmp_path / "state", "--listen", port]
        with running(command, stderr=subprocess.DEVNULL):

            def delivered():
                return [
                    item["title"] for item in json.loads(get(f"{url}/channels/default.json").body)["items"]
                ]

            eventually(lambda: "chess" in get(f"{url}/channels/default/held-back").text)
            assert press(url, "/channels/default/held-back", "I wanted this").texts(".answered")
            assert eventually(delivered) == ["Teenager wins chess final"]
            wire.items.append(("Ferry strike begins", "The ferry strike has stopped every crossing."))
            press(url, "/feeds", "Poll now")
            eventually(lambda: delivered() == ["Ferry strike begins", "Teenager wins chess final"])
            settings.write_text("keep_verdicts_days = -1")
            eventually(lambda: "keep_verdicts_days" in get(f"{url}/problems").text)


@pytest.mark.parametrize("content", [b"", b"\xff{", b'{"v": 2}'])
def test_an_unreadable_list_of_mutes_is_reported_and_left_alone_and_the_news_goes_on(site, content):
    site.add(verdict("Depot fire"))
    (file := site.folder / "muted.json").write_bytes(content)
    action, fields = site.get("/").form("Mute this story")
    assert "muted.json" in post(site.url + action, fields).text
    assert "muted.json" in site.get("/problems").text
    assert "Depot fire" in site.get("/channels/default.atom").text
    assert file.read_bytes() == content


def test_a_page_from_before_a_restart_still_has_the_right_key(site):
    site.add(*reported("Depot fire", 1))
    action, fields = site.get("/").form("Mute this story")
    with serve(site, site.folder, "0") as restarted:
        assert post(restarted + action, fields).status != 403
    assert site.get(CORRECTIONS).texts(".muted a") == ["Depot fire"]
