"""The pages about the news."""

from aiohttp import web

from newsift.store.mutes import mutes_in_force
from newsift.store.search import find, search_terms
from newsift.store.stories import COUNT_LIMIT, REPEATS, REPORTS, Page, Stored, Stories
from newsift.stream.presentation.cards import Card, card_of, lead_of
from newsift.training.threshold import fit_threshold, would_change
from newsift.web.visit import Refusal, Visit, quoted

LONGEST_QUERY = 500
_PER_PAGE = 30
_TOP_STORIES = 12
_KNOWN_STORIES = 5
_REPORTS_PER_PAGE = 15
_REPEATS_SHOWN = 6
_CORRECTIONS_FITTED = 500


def home(visit: Visit) -> web.Response:
    if len(names := visit.channels) == 1:
        return front(visit)
    shown = names[:_TOP_STORIES]  # the channels share one front page's worth of stories
    cards = {name: _top(visit, name, _TOP_STORIES // len(shown)) for name in shown}
    since = {name: visit.last_visit(name) for name in names}
    unseen = {name: _unseen(visit, name, since[name]) for name in names}
    return visit.page("home.html", cards=cards, others=names[len(shown) :], since=since, unseen=unseen)


def front(visit: Visit) -> web.Response:
    if visit.number("before"):
        return latest(visit)
    cards = _top(visit, name := visit.channel(), _TOP_STORIES)
    return latest(visit, "channel.html", cards=cards, kinds=visit.stories.recent_kinds(name))


def latest(visit: Visit, template: str = "latest.html", **values: object) -> web.Response:
    """The channel's delivered articles, newest first, and what has come since the last visit."""
    name, stories, is_newest = visit.channel(), visit.stories, not visit.number("before")
    if visit.since is None and is_newest:
        visit.since = visit.last_visit(name)
    known = stories.developed(name, visit.since, _KNOWN_STORIES) if visit.since and is_newest else []
    values["developed"] = [_development(stories, each, visit.since or 0) for each in known]
    page, unseen = _listed(visit, delivered=True), _unseen(visit, name, visit.since)
    response = visit.page(template, 200, channel=name, page=page, unseen=unseen, **values)
    if is_newest and visit.request.method == "GET":
        visit.note_visit(name, response)
    return response


def held_back(visit: Visit) -> web.Response:
    return visit.page("held_back.html", channel=visit.channel(), page=_listed(visit, delivered=False))


def story(visit: Visit) -> web.Response:
    name, stories = visit.story(), visit.stories
    if not stories.count(name, REPORTS):
        return repeats(visit)  # they outlive what they repeat
    card = card_of(stories, visit.names, name)
    return visit.page(
        "story.html",
        channel=card.lead.verdict.channel,
        card=card,
        page=stories.in_story(name, REPORTS, _REPORTS_PER_PAGE, visit.before()),
        repeats=stories.count(name, REPEATS),
        latest_repeats=stories.in_story(name, REPEATS, _REPEATS_SHOWN).items,
    )


def repeats(visit: Visit) -> web.Response:
    name, stories = visit.story(), visit.stories
    page = stories.in_story(name, REPEATS, _PER_PAGE, visit.before())
    return visit.page("repeats.html", channel=lead_of(stories, name).verdict.channel, story=name, page=page)


def verdict(visit: Visit) -> web.Response:
    stored, stories, sources = visit.verdict(), visit.stories, []
    for source in stored.verdict.sources:
        article, _ = stories.delivered_article(source.verdict) or (None, 0)
        sources.append((source, stories.by_id(source.verdict), article))
    return visit.page("verdict.html", channel=stored.verdict.channel, stored=stored, sources=sources)


def search(visit: Visit) -> web.Response:
    query, name = visit.request.query.get("q", ""), visit.request.query.get("channel") or None
    if len(query) > LONGEST_QUERY:
        raise Refusal(400, "The search is too long", f"Use up to {LONGEST_QUERY} characters.")
    covered, terms = [visit.channel(name)] if name else visit.channels, search_terms(query)
    seqs, behind = find(visit.database, terms, name, _PER_PAGE + 1, visit.before()) if terms else ([], 0)
    page = visit.stories.page(seqs, _PER_PAGE)
    return visit.page("search.html", channel=name, covered=covered, terms=terms, page=page, unindexed=behind)


def corrections(visit: Visit) -> web.Response:
    """What the reader has corrected and muted, with the threshold that fits."""
    name, stories = visit.channel(), visit.stories
    corrected = stories.at(stories.places(name, list(visit.answers), _CORRECTIONS_FITTED))
    present = visit.settings.channel(name).threshold
    fit = fit_threshold([(each.verdict, visit.answers[each.verdict.id]) for each in corrected], present)
    recent = stories.at(stories.recent(name, COUNT_LIMIT)) if fit.threshold != present else []
    return visit.page(
        "corrections.html",
        channel=name,
        corrected=corrected[:_PER_PAGE],
        present=present,
        fit=fit,
        recent=len(recent),
        changed=[each for each in recent if would_change(each.verdict, present, fit.threshold)],
        mutes=[pair for pair in reversed(mutes_in_force(visit.state).items()) if pair[1].channel == name],
    )


def not_found(visit: Visit) -> web.Response:
    raise Refusal(404, "No such page", f"There is none at {quoted(visit.request.path)}.")


def _listed(visit: Visit, *, delivered: bool) -> Page:
    name, before = visit.channel(), visit.before()
    seqs = visit.stories.in_channel(name, delivered=delivered, count=_PER_PAGE + 1, before=before)
    return visit.stories.page(seqs, _PER_PAGE)


def _development(stories: Stories, story: str, since: int) -> tuple[Stored, Stored, int]:
    (newest,) = stories.in_story(story, ["update"], 1).items
    return lead_of(stories, story), newest, stories.count(story, ["update"], since)


def _top(visit: Visit, name: str, count: int) -> list[Card]:
    return [card_of(visit.stories, visit.names, each) for each in visit.stories.top(name, count)]


def _unseen(visit: Visit, name: str, since: int | None) -> int | None:
    if since is None:
        return None
    return len(visit.stories.in_channel(name, delivered=True, count=COUNT_LIMIT, after=since))
