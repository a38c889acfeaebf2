"""The pages in headless Chromium."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import sync_playwright

from newsift.feeds.record import FeedRecord, position_name
from newsift.index.positions import Positions
from newsift.records import FactChange, Relevance
from tests.web.site import eventually, verdict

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
            "extra": extra,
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
    first = verdict("Port closes", "Vell port closed as a storm neared.")
    site.add(
        first, verdict("Harbour shut", "Vell harbour shut for the storm.", kind="redundant", after=first)
    )
    eventually(lambda: site.get("/search?q=harbour").texts("article"))

    def tab_to(words):
        for _ in range(15):
            page.keyboard.press("Tab")
            if words in page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.innerText"):
                assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
                return
        pytest.fail(f"the keyboard never reached {words!r}")

    page.goto(site.url)
    assert not page.get_by_text("Harbour shut").is_visible()
    for words in ("Skip to", "Also reported", "Harbour shut"):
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
