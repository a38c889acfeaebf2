"""The pages in headless Chromium."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import sync_playwright

from newsift.feeds.record import FeedRecord, position_name
from newsift.records import FactChange, Relevance
from newsift.store.positions import Positions
from tests.web.running import publisher
from tests.web.site import eventually, press, verdict

MARKUP = "\"'></title></a><script>window.ran=1</script><img src=/planted onerror=window.ran=1>{{7*7}}"
LINKS = [
    "javascript:window.ran=1",
    " JaVa\tScript:window.ran=1",
    "data:text/html,x",
    "//a.example",
    "file:///x",
]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def awkward_pages(site):
    """Markup, a bad link and an unbreakable word in every field that a page shows."""
    text = f"{MARKUP} zebra {'w' * 400}\x1b\u202e"
    site.configure(feeds=[{"url": "https://a.example/rss", "folder": text}])
    record = FeedRecord(v=1, title=text, failures=1, last_error=text)
    Positions(site.database).put({position_name("https://a.example/rss"): record.to_bytes()})
    first = None
    for kind, url in zip(["new", "update", "redundant", "duplicate", "off_topic"], LINKS, strict=True):
        extra = {"enclosures": [{"url": url}, {"url": f"https://a.example/{MARKUP}", "type": MARKUP}]}
        article = {
            "url": url,
            "feed": "<i>wire",
            "extra": extra | {"source": f"{kind} {MARKUP}"},
            "image": f"https://a.example/{MARKUP}",
            "published": datetime.min.replace(tzinfo=UTC),
        }
        evidence = {"changes": [FactChange(text, f"Now {text}")], "new_sentences": [text], "reason": text}
        relevance = Relevance(0.5, 3, True, [MARKUP])
        made = site.add(
            verdict(text, text, kind=kind, after=first, article=article, relevance=relevance, **evidence)
        )
        first = first or made
        yield f"/verdicts/{made.id}"
    site.add(verdict(text, channel=MARKUP))
    eventually(lambda: len(site.get("/search?q=zebra").texts("article")) == 6)
    yield from ["/", "/channels/default", "/channels/default/held-back", "/feeds", "/search?q=zebra"]
    press(site.url, f"/verdicts/{first.id}", "I knew this")
    yield from ["/channels/default/latest?since=1", "/channels/default/corrections", "/problems"]
    yield from [f"/stories/{first.id}", f"/stories/{first.id}/repeats", f"/search?q={MARKUP}"]


def test_feed_text_stays_text_and_fits_a_phone(site, browser):
    # Without the policy, so that the escaping is tested by itself.
    with browser.new_context(bypass_csp=True, viewport={"width": 340, "height": 700}) as context:
        page, fetched = context.new_page(), set()
        page.on("request", lambda request: request.is_navigation_request() or fetched.add(request.url))
        for path in list(awkward_pages(site)):
            assert page.goto(site.url + path).status == 200
            assert "<script>window.ran=1</script>" in page.inner_text("main"), path
            assert page.evaluate("window.ran ?? document.querySelector('script, i, main img')") is None, path
            assert "\u202e" not in page.content()
            links = page.eval_on_selector_all("a", "links => links.map(a => a.href)")
            assert all(link.startswith((site.url, "https://a.example/%22")) for link in links), path
            assert page.evaluate("document.documentElement.scrollWidth") <= 340, path
    assert fetched <= {f"{site.url}/style.css", f"{site.url}/icon.svg"}


def test_the_policy_blocks_scripts_and_nothing_of_ours(site, page):
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(site.url)
    assert complaints == []
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran=1'}))"
    )
    assert page.evaluate("window.ran") is None


def test_a_morning_read_by_keyboard(site, page):
    first = verdict("Port closes", "Vell port closed as a storm neared.", article={"feed": "Courier"})
    text = "Vell harbour shut for the storm."
    site.add(first, verdict("Harbour shut", text, kind="redundant", after=first, article={"feed": "Wire"}))
    eventually(lambda: site.get("/search?q=harbour").texts("article"))

    def tab_to(words):
        for _ in range(25):
            page.keyboard.press("Tab")
            if words in page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.innerText"):
                assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
                return
        pytest.fail(f"the keyboard never reached {words!r}")

    page.goto(site.url)
    assert not page.get_by_text("Harbour shut").is_visible()
    for words in ("Skip to", "2 outlets", "Harbour shut"):
        tab_to(words)
        page.keyboard.press("Enter")
    page.wait_for_url("**/verdicts/*")
    article, source = (side.bounding_box() for side in page.locator(".sides > section").all())
    assert article["y"] == source["y"] and article["x"] + article["width"] <= source["x"]

    tab_to("Search")
    page.keyboard.type("harbour\n")
    page.wait_for_url("**/search?*")
    assert page.locator("article h2").all_inner_texts() == ["Harbour shut"]


def test_dark_mode_follows_the_system(site, page):
    page.goto(site.url)
    red = "part => +getComputedStyle(document.body)[part].match(/\\d+/)[0]"
    for scheme, sign in (("light", 1), ("dark", -1)):
        page.emulate_media(color_scheme=scheme)
        assert sign * (page.evaluate(red, "backgroundColor") - page.evaluate(red, "color")) > 180


def test_a_browser_signs_in_with_the_token(site, browser):
    site.configure(web={"token": "tide-table-lantern"})
    with browser.new_context(
        http_credentials={"username": "me", "password": "tide-table-lantern"}
    ) as context:
        assert context.new_page().goto(site.url).status == 200


def test_a_story_is_muted_and_the_mute_undone(site, page):
    site.add(verdict("Chess final"))
    page.goto(site.url)
    site.add(verdict("Ferry strike"))
    page.reload()
    assert page.inner_text(".since") == "1 new article since your last visit."
    page.get_by_role("button", name="Mute this story").first.click()
    assert page.inner_text("[role=status]").startswith("The story is muted.")
    assert page.locator("article h2").all_inner_texts() == ["Chess final"]
    page.get_by_role("button", name="Undo").click()
    page.wait_for_url("**done=unmuted")
    assert page.locator("article h2").all_inner_texts() == ["Ferry strike", "Chess final"]
    assert page.inner_text(".since") == "1 new article since your last visit."


def test_another_sites_form_changes_nothing_even_with_the_key(site, page):
    site.add(verdict("Chess final"))
    action, fields = site.get("/").form("Mute this story")
    form = f'<form method=post action="{site.url}{action}"><button name=key value="{fields["key"]}">Go'
    with publisher() as other:
        page.route(f"{other.url}/form", lambda route: route.fulfill(content_type="text/html", body=form))
        page.goto(f"{other.url}/form")
        page.click("button")
    assert page.inner_text("h1") == "Nothing was changed"
    assert site.get("/").texts("article h2") == ["Chess final"]


def test_a_picture_is_loaded_only_when_asked_for_and_without_a_referrer(site, page):
    with publisher() as other:
        site.add(verdict("", article={"image": f"{other.url}/1.svg"}))
        page.goto(site.url, wait_until="networkidle")
        assert other.requests == []
        page.get_by_text("Load its picture from 127.0.0.1").click()
        for path in (None, "/"):
            if path:
                site.configure(web={"show_pictures": True})
                page.goto(site.url + path)
            page.locator(".picture").evaluate("picture => picture.decode()")
        assert other.requests and not any("Referer" in headers for headers in other.requests)
