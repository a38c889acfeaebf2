"""The pages about the news."""

from typing import NamedTuple

from aiohttp import web

from newsift.store.mutes import mutes_in_force
from newsift.store.search import SearchIndex, search_terms
from newsift.store.stories import COUNT_LIMIT, REPEATS, REPORTS, Stored
from newsift.stream.presentation.cards import Card, card_of, lead_of
from newsift.training.threshold import fit_threshold, would_change
from newsift.web.visit import Refusal, Visit

LONGEST_QUERY = 500

_PER_PAGE = 30
_TOP_STORIES = 12
_KNOWN_STORIES = 5
_REPORTS_PER_PAGE = 15
_REPEATS_SHOWN = 6

_CORRECTIONS_FITTED = 500
_CORRECTIONS_SHOWN = 30
_CHANGES_SHOWN = 10


class _Developed(NamedTuple):
    lead: Stored
    latest: Stored
    updates: int
    """Since the last visit."""


def home(visit: Visit) -> web.Response:
    names = visit.channels
    if len(names) == 1:
        return _front(visit, names[0])
    shown = names[:_TOP_STORIES]  # the channels share one front page's worth of stories
    since = {name: visit.last_visit(name) for name in names}
    return visit.page(
        "home.html",
        cards={name: _top(visit, name, _TOP_STORIES // len(shown)) for name in shown},
        others=names[len(shown) :],
        since=since,
        unseen={name: _unseen(visit, name, since[name]) for name in names},
    )


def channel(visit: Visit) -> web.Response:
    return _front(visit, visit.channel())


def latest(visit: Visit) -> web.Response:
    return _delivered(visit, visit.channel(), "latest.html")


def held_back(visit: Visit) -> web.Response:
    name = visit.channel()
    visit.since = visit.number("since")
    seqs = visit.stories.in_channel(name, delivered=False, count=_PER_PAGE + 1, before=visit.before())
    return visit.page("held_back.html", channel=name, page=visit.stories.page(seqs, _PER_PAGE))


def story(visit: Visit) -> web.Response:
    name, stories = visit.story(), visit.stories
    visit.since = visit.number("since")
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
    name = visit.story()
    page = visit.stories.in_story(name, REPEATS, _PER_PAGE, visit.before())
    return visit.page(
        "repeats.html", channel=lead_of(visit.stories, name).verdict.channel, story=name, page=page
    )


def verdict(visit: Visit) -> web.Response:
    stored = visit.verdict()
    sources = []
    for source in stored.verdict.sources:
        logged = visit.stories.by_id(source.verdict)
        sources.append(
            (source, logged, logged.verdict.article if logged else visit.stories.remembered(source.verdict))
        )
    return visit.page("verdict.html", channel=stored.verdict.channel, stored=stored, sources=sources)


def search(visit: Visit, index: SearchIndex) -> web.Response:
    query, name = visit.request.query.get("q", ""), visit.request.query.get("channel") or None
    if len(query) > LONGEST_QUERY:
        raise Refusal(400, "The search is too long", f"Use up to {LONGEST_QUERY} characters.")
    covered = [visit.channel(name)] if name else visit.channels
    terms = search_terms(query)
    seqs, unindexed = (
        index.find(visit.database, terms, name, _PER_PAGE + 1, visit.before()) if terms else ([], 0)
    )
    page = visit.stories.page(seqs, _PER_PAGE)
    return visit.page(
        "search.html", channel=name, covered=covered, terms=terms, page=page, unindexed=unindexed
    )


def corrections(visit: Visit) -> web.Response:
    """What the reader has corrected and muted, with the threshold that fits."""
    name, stories = visit.channel(), visit.stories
    visit.since = visit.number("since")
    corrected = stories.at(stories.places(name, list(visit.answers), _CORRECTIONS_FITTED))
    present = visit.settings.channel(name).threshold
    fit = fit_threshold([(each.verdict, visit.answers[each.verdict.id]) for each in corrected], present)
    recent = stories.at(stories.recent(name, COUNT_LIMIT)) if fit.threshold != present else []
    changed = [each for each in recent if would_change(each.verdict, present, fit.threshold)]
    return visit.page(
        "corrections.html",
        channel=name,
        corrected=corrected[:_CORRECTIONS_SHOWN],
        present=present,
        fit=fit,
        recent=len(recent),
        changes=len(changed),
        examples=changed[:_CHANGES_SHOWN],
        mutes=[
            (story, mute)
            for story, mute in reversed(mutes_in_force(visit.state).items())
            if mute.channel == name
        ],
    )


def _front(visit: Visit, name: str) -> web.Response:
    if visit.number("before"):
        return _delivered(visit, name, "latest.html")
    cards, kinds = _top(visit, name, _TOP_STORIES), visit.stories.recent_kinds(name)
    return _delivered(visit, name, "channel.html", cards=cards, kinds=kinds)


def _delivered(visit: Visit, name: str, template: str, **values: object) -> web.Response:
    """A page with the channel's delivered articles, newest first, and what has come since the last visit."""
    asked, newest_page = visit.number("since"), not visit.number("before")
    visit.since = since = visit.last_visit(name) if asked is None and newest_page else asked
    seqs = visit.stories.in_channel(name, delivered=True, count=_PER_PAGE + 1, before=visit.before())
    response = visit.page(
        template,
        channel=name,
        page=visit.stories.page(seqs, _PER_PAGE),
        unseen=_unseen(visit, name, since),
        developed=_developed(visit, name, since) if since and newest_page else [],
        **values,
    )
    if newest_page and visit.request.method == "GET":
        visit.note_visit(name, response)
    return response


def _top(visit: Visit, name: str, count: int) -> list[Card]:
    return [card_of(visit.stories, visit.names, each) for each in visit.stories.top(name, count)]


def _unseen(visit: Visit, name: str, since: int | None) -> int | None:
    if since is None:
        return None
    return len(visit.stories.in_channel(name, delivered=True, count=COUNT_LIMIT, after=since))


def _developed(visit: Visit, name: str, since: int) -> list[_Developed]:
    stories = visit.stories
    return [
        _Developed(
            lead_of(stories, each),
            stories.in_story(each, ["update"], 1).items[0],
            stories.count(each, ["update"], after=since),
        )
        for each in stories.developed(name, since, _KNOWN_STORIES)
    ]
