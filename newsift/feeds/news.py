"""What a poll brings that is worth judging: new and edited items, without the backlog. No input or output."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from msgspec.structs import replace

from newsift.config.feeds import CrawlSettings, FeedSettings, secret_parameters, without_credentials
from newsift.feeds.identity import Sighting, identify
from newsift.feeds.item import Feed
from newsift.feeds.limits import MAX_ITEMS
from newsift.feeds.record import FeedRecord, Known
from newsift.records import DAY, Article

FIRST_POLL_DAYS = 3
FIRST_POLL_ITEMS = 10
_CLOCK_SLACK = DAY
"""A date further ahead than this is wrong. Less is usually a mistaken time zone."""


class News(NamedTuple):
    articles: list[Article]
    """Oldest first."""
    skipped: int
    known: list[Known]


def news_in(document: Feed, feed: FeedSettings, crawl: CrawlSettings, record: FeedRecord, now: float) -> News:
    known = record.known()
    sightings = identify(feed.name, document.items, known, repeats_matter=feed.always_deliver)
    sightings = _oldest_first(sightings, now)
    beyond_limit, sightings = sightings[:-MAX_ITEMS], sightings[-MAX_ITEMS:]
    # Measured from the feed's newest item, so that neither our downtime nor a quiet feed loses news.
    newest = max((dated for each in known if (dated := _credible(each.dated, now))), default=now)
    stale_before = min(newest, record.last_success or now) - crawl.max_age_days * DAY
    take_all = (feed.first_poll or crawl.first_poll) == "all"
    secrets = secret_parameters(feed.url)

    articles, remembered = [], []
    skipped = 0 if record.last_success else len(beyond_limit)
    for at, sighting in enumerate(sightings):
        marks, before = sighting.now, sighting.before
        dated = _credible(marks.dated, now)
        if before and before.content == marks.content:
            remembered.append(replace(marks, judged=before.judged))
            continue
        if record.last_success is None:
            recent = dated is not None and dated >= now - FIRST_POLL_DAYS * DAY
            wanted = take_all or recent or at >= len(sightings) - FIRST_POLL_ITEMS
        else:
            stale = dated is not None and dated < stale_before
            wanted = _is_news(sighting, stale, record.last_success, crawl.max_age_days * DAY)
        judged = (before.judged if before else None) or (int(now) if wanted else None)
        remembered.append(replace(marks, judged=judged))
        if wanted:
            articles.append(_article(sighting, feed.name, now, secrets))
        else:
            skipped += 1
    present = {each.id for each in remembered}
    departed = [each for each in known if each.id not in present]
    return News(articles, skipped, (remembered[::-1] + departed)[:MAX_ITEMS])


def every_article(document: Feed, file_name: str) -> list[Article]:
    """All of a saved feed, oldest first."""
    name = without_credentials(document.address) if document.address else file_name
    now = datetime.now(UTC).timestamp()
    sightings = _oldest_first(identify(name, document.items, []), now)
    return [_article(each, name, None, secret_parameters(document.address)) for each in sightings]


def _is_news(sighting: Sighting, stale: bool, last_success: float, max_age: float) -> bool:
    """Whatever touches a whole archive, such as a new footer, must not announce it again."""
    item, marks, before = sighting
    if before is None:
        return not stale
    if before.judged is None:
        touched = item.updated or item.published
        return not stale and (
            marks.title != before.title or bool(touched and touched.timestamp() > last_success)
        )
    return not stale or marks.title != before.title or before.judged > last_success - max_age


def _credible(dated: float | None, now: float) -> float | None:
    return dated if dated is not None and 0 < dated <= now + _CLOCK_SLACK else None


def _oldest_first(sightings: Sequence[Sighting], now: float) -> list[Sighting]:
    """Feeds list the newest first, so an undated item is taken to be as old as the one above it."""
    order, above = [], now + _CLOCK_SLACK
    for at, sighting in enumerate(sightings):
        above = _credible(sighting.now.dated, now) or above
        order.append((above, -at))
    return [sightings[-at] for _, at in sorted(order)]


def _article(sighting: Sighting, feed: str, now: float | None, secrets: list[str]) -> Article:
    item, marks, before = sighting
    dates = [date for date in (item.published, item.updated) if date]
    dates = [date for date in dates if now is None or _credible(date.timestamp(), now)]
    extra: dict[str, Any] = {"author": item.author} if item.author else {}
    if item.enclosures:
        extra["enclosures"] = [each | {"url": _without(secrets, each["url"])} for each in item.enclosures]
    if now is not None and not dates:
        extra["first_seen"] = datetime.fromtimestamp(int(now), UTC).isoformat()
    return Article(
        id=marks.id,
        title=item.title,
        text=item.text,
        url=_without(secrets, item.link) or None,
        feed=feed,
        published=(max(dates) if before else dates[0]) if dates else None,
        language=item.language,
        extra=extra,
    )


def _without(secrets: list[str], link: str) -> str:
    """A private feed often repeats its token in its links."""
    values = (pair.partition("=")[2] for pair in secrets)
    for value in values:
        link = link.replace(value, "***") if len(value) >= 6 else link
    for pair in secrets:
        link = link.replace(pair, f"{pair.partition('=')[0]}=***")
    return link
