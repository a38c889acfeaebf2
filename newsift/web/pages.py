"""The pages about the news."""

from aiohttp import web

from newsift.index.search import MAX_TERMS, SearchIndex, search_terms
from newsift.index.stories import REPEATS, REPORTS
from newsift.web.visit import Refusal, Visit

_PER_PAGE = 30
_REPORTS_PER_PAGE = 15
_HEADLINES_PER_CHANNEL = 4
_CHANNELS_WITH_HEADLINES = 24
_LONGEST_QUERY = 200


def home(visit: Visit) -> web.Response:
    names = visit.channels()
    if len(names) == 1:
        return _stories(visit, names[0])
    latest = {
        name: visit.stories.latest_reports(name, _HEADLINES_PER_CHANNEL).items
        for name in names[:_CHANNELS_WITH_HEADLINES]
    }
    return visit.page("home.html", latest=latest, others=names[_CHANNELS_WITH_HEADLINES:])


def channel(visit: Visit) -> web.Response:
    return _stories(visit, visit.channel())


def held_back(visit: Visit) -> web.Response:
    name = visit.channel()
    seqs = visit.stories.in_channel(name, delivered=False, count=_PER_PAGE + 1, before=visit.before())
    return visit.page("held_back.html", channel=name, page=visit.stories.page(seqs, _PER_PAGE))


def story(visit: Visit) -> web.Response:
    name = visit.request.match_info["story"]
    reports = visit.stories.in_story(name, REPORTS, _REPORTS_PER_PAGE, visit.before())
    if not reports.items:
        return repeats(visit)  # they outlive what they repeat
    latest = visit.stories.story_of(reports.items[0])
    return visit.page("story.html", channel=latest.latest.verdict.channel, story=latest, page=reports)


def repeats(visit: Visit) -> web.Response:
    page = visit.stories.in_story(visit.request.match_info["story"], REPEATS, _PER_PAGE, visit.before())
    if not page.items:
        raise _gone(visit, "story")
    return visit.page("repeats.html", channel=page.items[0].verdict.channel, page=page)


def verdict(visit: Visit) -> web.Response:
    stored = visit.stories.by_id(visit.request.match_info["verdict"])
    if not stored:
        raise _gone(visit, "article")
    sources = []
    for source in stored.verdict.sources:
        logged = visit.stories.by_id(source.verdict)
        sources.append(
            (source, logged, logged.verdict.article if logged else visit.stories.remembered(source.verdict))
        )
    return visit.page("verdict.html", channel=stored.verdict.channel, stored=stored, sources=sources)


def search(visit: Visit, index: SearchIndex) -> web.Response:
    query, name = visit.request.query.get("q", ""), visit.request.query.get("channel") or None
    if len(query) > _LONGEST_QUERY or len(terms := search_terms(query)) > MAX_TERMS:
        raise Refusal(
            400, "The search is too long", f"Use up to {MAX_TERMS} words and {_LONGEST_QUERY} characters."
        )
    seqs, unindexed = (
        index.find(visit.database, terms, name, _PER_PAGE + 1, visit.before()) if terms else ([], 0)
    )
    page = visit.stories.page(seqs, _PER_PAGE)
    return visit.page("search.html", channel=name, terms=terms, page=page, unindexed=unindexed)


def _stories(visit: Visit, name: str) -> web.Response:
    reports, older = visit.stories.latest_reports(name, _PER_PAGE, visit.before())
    stories = list(map(visit.stories.story_of, reports))
    kinds = visit.stories.recent_kinds(name)
    return visit.page("channel.html", channel=name, stories=stories, older=older, kinds=kinds)


def _gone(visit: Visit, what: str) -> Refusal:
    return Refusal(
        404, f"No such {what}", f"Articles are kept for {visit.settings.keep_verdicts_days:g} days."
    )
