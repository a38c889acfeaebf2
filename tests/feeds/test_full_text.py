import pytest

from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.errors import InputError
from newsift.feeds.crawler import Crawler
from newsift.feeds.full_text import article_text
from tests.feeds.support import item, poll, rss

TITLE, TEASER = "Ferry crews strike over pay", "Crossings to the islands have stopped."
STORY = [
    "Ferry crews at Port Vell began a strike over pay on Monday, and all crossings to the islands stopped.",
    "The union wants a rise of six per cent. The company has offered three, and says it can pay no more.",
    "Talks resume on Friday at the harbour office, with a mediator sent by the regional council.",
]
PAGE = f"<html><body><nav>Home</nav><article><p>{'</p><p>'.join(STORY)}</p></article></body></html>".encode()


def teaser_feed(site, path="/story"):
    site.serve("/story", PAGE)
    return site.serve("/feed", rss(item(TITLE, TEASER, link=site.url + path)))


def test_a_teaser_gets_its_page_once_and_only_when_asked(site):
    url = teaser_feed(site)
    assert poll(url).articles[0].text == TEASER
    assert poll(url, crawl={"full_text": True}, full_text=False).articles[0].text == TEASER
    first = poll(url, crawl={"full_text": True})
    assert first.articles[0].text == "\n\n".join(STORY)
    assert poll(url, first.record, full_text=True).articles == []
    assert [request.path for request in site.requests].count("/story") == 1


@pytest.mark.parametrize("path", ["/story", "/redirect"])
@pytest.mark.parametrize("robots", [b"User-agent: newsift\nDisallow: /sto", (500, {}, b"")])
def test_robots_txt_is_respected(site, path, robots):
    site.pages = {"/robots.txt": robots, "/redirect": (302, {"Location": "/story"}, b"")}
    (article,) = poll(teaser_feed(site, path), full_text=True).articles
    assert (article.text, "robots.txt" in article.extra["full_text_error"]) == (TEASER, True)
    assert "/story" not in [request.path for request in site.requests]


def test_the_crawler_extracts_in_its_child_process(site):
    with Crawler(CrawlSettings(full_text=True), once=True) as crawler:
        crawler.follow([FeedSettings(url=teaser_feed(site))], {})
        assert crawler.collect(timeout=120).articles[0].text == "\n\n".join(STORY)


def test_a_notice_is_cut_from_an_article_and_news_about_cookies_is_not():
    news = "The regulator said that the ferry company uses cookies to track passengers without consent."
    page = "\n\n".join([TITLE, *STORY, news, "Subscribe today to continue reading."])
    assert article_text(page, TITLE, TEASER) == "\n\n".join([*STORY, news])
    with pytest.raises(InputError, match="paywall"):
        article_text(f"{TITLE}\n\n{TEASER}\n\nThis article is for subscribers only.", TITLE, TEASER)
