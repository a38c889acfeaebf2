"""The page of what a reader has corrected and muted, with the threshold that fits."""

from aiohttp import web

from newsift.store.mutes import mutes_in_force
from newsift.store.stories import COUNT_LIMIT
from newsift.training.threshold import fit_threshold, would_change
from newsift.web.visit import Visit

_CORRECTIONS_FITTED = 500
_CORRECTIONS_SHOWN = 30
_CHANGES_SHOWN = 10


def page(visit: Visit) -> web.Response:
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
