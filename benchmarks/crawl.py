"""The crawler on loopback, and full-text extraction on saved pages.

python -m benchmarks.crawl [--feeds 2000] [--sites 200]
python -m benchmarks.crawl --pages
"""

import argparse
import asyncio
import gzip
import json
import os
import random
import re
import resource
import subprocess
import sys
import time
from collections import Counter
from email.utils import formatdate
from pathlib import Path
from statistics import mean

ITEMS = 30
FAULTS = ("slow", "hanging", "broken", "limited")
SYLLABLES = [first + second for first in "bdfklmnprstv" for second in "aeiou"]


def fault_of(number: int) -> str:
    """One feed in ten, scattered over the sites."""
    chance = random.Random(number // 10)
    return FAULTS[number // 10 % 4] if chance.randrange(10) == number % 10 else ""


def feed_body(number: int, sentences: list[str], now: float) -> bytes:
    chance = random.Random(number)
    items = (
        f"<item><title>{chance.choice(sentences)}</title><guid>{number}-{at}</guid>"
        f"<link>https://news.example/{number}/{at}?utm_source=rss</link>"
        f"<pubDate>{formatdate(now - at * 1800, usegmt=True)}</pubDate><description><![CDATA["
        f"<p>{' '.join(chance.sample(sentences, 3))}</p><p><a href='/more'>{chance.choice(sentences)}</a></p>"
        "]]></description></item>"
        for at in range(ITEMS)
    )
    return (
        f'<rss version="2.0"><channel><title>Feed {number}</title>{"".join(items)}</channel></rss>'.encode()
    )


async def serve(feeds: int, sites: int) -> None:
    """Each port is a site. Half the feeds send no ETag, so the second round must know their items."""
    from aiohttp import web

    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(5000)]
    sentences = [" ".join(chance.sample(words, 14)).capitalize() + "." for _ in range(5000)]
    bodies = [feed_body(number, sentences, time.time()) for number in range(feeds)]

    async def answer(request: web.Request) -> web.Response:
        number = int(request.match_info["number"])
        fault = fault_of(number)
        if fault == "limited":
            return web.Response(status=429, headers={"Retry-After": "3"})
        if fault == "broken":
            return web.Response(status=500) if number % 2 else web.Response(body=b"\x00\xff<rs" * 100)
        await asyncio.sleep({"slow": 5, "hanging": 3600}.get(fault, 0))
        if request.headers.get("If-None-Match"):
            return web.Response(status=304)
        return web.Response(body=bodies[number], headers={"ETag": '"1"'} if number % 2 else {})

    application = web.Application()
    application.router.add_get("/{number}", answer)
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    for _ in range(sites):
        await web.TCPSite(runner, "127.0.0.1", 0).start()
    print(json.dumps([address[1] for address in runner.addresses]), flush=True)
    await asyncio.to_thread(sys.stdin.read)
    os._exit(0)


def crawl(count: int, sites: int) -> None:
    from newsift.config.feeds import CrawlSettings, FeedSettings
    from newsift.feeds.crawler import Crawler

    command = [sys.executable, "-m", __spec__.name, "--serve", f"--feeds={count}", f"--sites={sites}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        ports = json.loads(server.stdout.readline())
        feeds = [FeedSettings(url=f"http://127.0.0.1:{ports[at % sites]}/{at}") for at in range(count)]
        readable = {feed.name for at, feed in enumerate(feeds) if fault_of(at) in ("", "slow")}
        positions: dict[str, bytes] = {}
        print(f"{count:,} feeds of {ITEMS} items on {sites} sites; {len(readable):,} can be read")
        for number in (1, 2):
            started, articles, served, last_good = time.perf_counter(), 0, set(), 0.0
            # The defaults, and the pacing that a site on another machine gets.
            with Crawler(CrawlSettings(host_delay_seconds=1), once=True) as crawler:
                crawler.follow(feeds, positions)
                while not crawler.finished:
                    harvest = crawler.collect()
                    positions |= harvest.positions
                    articles += len(harvest.articles)
                    if good := {poll.feed for poll in harvest.polls if not poll.error}:
                        served |= good
                        last_good = time.perf_counter() - started
            print(
                f"round {number}: {time.perf_counter() - started:.1f} s (last success at {last_good:.1f} s),"
                f" {articles:,} articles, {len(readable - served)} good feeds starved"
            )
        own, parser = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        unit = 1e6 if sys.platform == "darwin" else 1e3
        print(f"peak memory: {own.ru_maxrss / unit:.0f} MB + {parser.ru_maxrss / unit:.0f} MB for the parser")
        print(f"processor time in all: {own.ru_utime:.1f} s + {parser.ru_utime:.1f} s for the parser")


def word_f1(found: str, expected: str) -> float:
    ours, theirs = (Counter(re.findall(r"\w+", text.lower())) for text in (found, expected))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def extraction_scores(data: Path) -> list[float]:
    """Each page through extraction and the notice check, with its first words standing in for a teaser."""
    from newsift.errors import InputError
    from newsift.feeds.full_text import full_text_of

    scores = []
    for line in gzip.decompress((data / "pages/expected.jsonl.gz").read_bytes()).splitlines():
        page = json.loads(line)
        body, text = gzip.decompress((data / "pages" / page["file"]).read_bytes()), page["text"][:120]
        try:
            text = full_text_of(body, "text/html; charset=utf-8", "", text)
        except InputError as error:
            print(f"{page['file']}: {error}")
        scores.append(word_f1(text, page["text"]))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feeds", type=int, default=2000)
    parser.add_argument("--sites", type=int, default=200)
    parser.add_argument("--pages", action="store_true", help="measure extraction instead")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        asyncio.run(serve(options.feeds, options.sites))
    elif options.pages:
        scores = extraction_scores(Path(os.environ.get("NEWSIFT_DATA", "../shared/data")))
        print(f"{len(scores)} pages: mean word F1 {mean(scores):.3f}, lowest {min(scores):.3f}")
    else:
        crawl(options.feeds, options.sites)


if __name__ == "__main__":
    main()
