"""What a poll brings that is worth judging: new and edited items, without the backlog. No input or output."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial

import msgspec
from msgspec.structs import replace

from newsift.config.feeds import CrawlSettings, FeedSettings, secret_parameters, without_credentials
from newsift.feeds.identity import ItemSeen, identify, other_media
from newsift.feeds.item import Feed
from newsift.feeds.links import without_secrets
from newsift.feeds.record import MAX_ITEMS, FeedRecord, KnownItem
from newsift.records import DAY, Article

FIRST_POLL_DAYS = 3
FIRST_POLL_ITEMS = 10
_FEW = 3  # more old items than this, all unseen, are an archive that has been opened up
_CLOCK_SLACK = DAY  # a date further ahead than this is wrong; less is usually a mistaken time zone


def news_in(
    document: Feed, feed: FeedSettings, crawl: CrawlSettings, record: FeedRecord, now: float
) -> tuple[list[Article], int, FeedRecord]:
    """The articles to judge, oldest first; how many items were skipped; and a record that knows them."""
    known = record.known()
    sightings = identify(feed.name, document.items, known, repeats_matter=feed.always_deliver)
    sightings = _oldest_first(sightings, now)
    beyond_limit, sightings = sightings[:-MAX_ITEMS], sightings[-MAX_ITEMS:]
    # Measured from the feed's newest item, so that neither our downtime nor a quiet feed loses news.
    newest = max((dated for each in known if (dated := _credible(each.dated, now))), default=now)
    stale_before = min(newest, record.last_success or now) - crawl.max_age_days * DAY
    take_all = (feed.first_poll or crawl.first_poll) == "all"
    secrets = secret_parameters(feed.url)
    recurring = _recurring(sightings, known[record.listed :])
    late = _late_news(sightings, stale_before, now)

    articles, remembered = [], []
    skipped = 0 if record.last_success else len(beyond_limit)
    for at, sighting in enumerate(sightings):
        marks, before = sighting.now, sighting.before
        dated = _credible(marks.dated, now)
        if before and before.content == marks.content and marks.id not in recurring:
            remembered.append(replace(marks, judged=before.judged))
            continue
        if record.last_success is None:
            recent = dated is not None and dated >= now - FIRST_POLL_DAYS * DAY
            wanted = take_all or recent or at >= len(sightings) - FIRST_POLL_ITEMS
        else:
            stale = dated is not None and dated < stale_before and marks.id not in late
            wanted = _is_news(sighting, stale, record.last_success, crawl.max_age_days * DAY)
        judged = (before.judged if before else None) or (int(now) if wanted else None)
        remembered.append(replace(marks, judged=judged))
        if wanted and (article := _article(sighting, feed.name, now, secrets)):
            articles.append(article)
        else:
            skipped += 1
    present = {each.id for each in remembered}
    departed = [each for each in known if each.id not in present]
    items = msgspec.Raw(msgspec.json.encode((remembered[::-1] + departed)[:MAX_ITEMS]))
    return articles, skipped, replace(record, items=items, listed=len(remembered))


def every_article(document: Feed, file_name: str) -> list[Article]:
    """All of a saved feed, oldest first."""
    name = without_credentials(document.address) if document.address else file_name
    now = datetime.now(UTC).timestamp()
    sightings = _oldest_first(identify(name, document.items, []), now)
    articles = (_article(each, name, None, secret_parameters(document.address)) for each in sightings)
    return [article for article in articles if article]


def _recurring(sightings: Sequence[ItemSeen], departed: Sequence[KnownItem]) -> set[str]:
    """The ids of known items whose words are unchanged, but which may stand for another thing now."""
    gone = {each.id for each in departed}
    returned, swapped, rotated = set(), set(), 0
    for item, marks, before in sightings:
        if before is None or before.content != marks.content:
            continue
        if marks.id in gone and marks.dated and before.dated and marks.dated >= before.dated + DAY:
            returned.add(marks.id)
        if other_media(before, marks):
            rotated += 1
            if item.enclosure or not (item.text and marks.dated):  # a story's new photograph is no news
                swapped.add(marks.id)
    # When several change at once, it is their addresses that have changed.
    return returned | swapped if rotated == 1 else returned


def _late_news(sightings: Sequence[ItemSeen], stale_before: float, now: float) -> set[str]:
    """The ids of unseen items that are new for all their old dates, as when January gets last year's."""
    unseen = ((item, marks.id, _credible(marks.dated, now)) for item, marks, met in sightings if not met)
    old = [(item, name, dated) for item, name, dated in unseen if dated and dated < stale_before]
    slipped = {name for _, name, dated in old if stale_before <= dated + 365 * DAY <= now + _CLOCK_SLACK}
    if len(old) > _FEW:
        return slipped if len(slipped) == len(old) else set()
    # An old post that says it has just been updated is being announced again.
    renewed = {name for item, name, _ in old if item.updated and item.updated.timestamp() >= stale_before}
    return slipped | ({name for _, name, _ in old} - renewed)


def _is_news(sighting: ItemSeen, stale: bool, last_success: float, max_age: float) -> bool:
    """Whatever touches a whole archive, such as a new footer, must not announce it again."""
    item, marks, before = sighting
    if before is None:
        return not stale
    retitled, touched = marks.title != before.title, item.updated or item.published
    if before.judged is None:
        return not stale and (retitled or bool(touched and touched.timestamp() > last_success))
    return not stale or retitled or before.judged > last_success - max_age


def _credible(dated: float | None, now: float) -> float | None:
    return dated if dated is not None and 0 < dated <= now + _CLOCK_SLACK else None


def _oldest_first(sightings: Sequence[ItemSeen], now: float) -> list[ItemSeen]:
    """Feeds list the newest first, so an undated item is taken to be as old as the one above it."""
    order, above = [], now + _CLOCK_SLACK
    for at, sighting in enumerate(sightings):
        above = _credible(sighting.now.dated, now) or above
        order.append((above, -at))
    return [sightings[-at] for _, at in sorted(order)]


def _article(sighting: ItemSeen, feed: str, now: float | None, secrets: list[str]) -> Article | None:
    """None for a post that is nothing but a link with the feed's secret in it."""
    item, marks, before = sighting
    dates = [date for date in (item.published, item.updated) if date]
    dates = [date for date in dates if now is None or _credible(date.timestamp(), now)]
    clean = partial(without_secrets, secrets=secrets)
    url, image, file = (clean(each) or None for each in (item.link, item.image, item.enclosure))
    if not (item.title or item.text or url or image or file):
        return None
    source = item.source | {"url": clean(item.source.get("url", ""))}
    extra = {
        "author": item.author,
        "enclosures": [each | {"url": link} for each in item.enclosures if (link := clean(each["url"]))],
        "source": {name: value for name, value in source.items() if value},
        "first_seen": now and not dates and datetime.fromtimestamp(int(now), UTC).isoformat(),
    }
    return Article(
        id=marks.id,
        title=item.title,
        text=item.text,
        url=url,
        feed=feed,
        published=(max(dates) if before else dates[0]) if dates else None,
        language=item.language,
        image=image,
        enclosure=file,
        extra={name: value for name, value in extra.items() if value},
    )
