"""What the pages' buttons do. Each returns what the next page needs to say so."""

import re
import time
from collections.abc import Callable
from urllib.parse import urlencode

from aiohttp import web

from newsift.errors import InputError
from newsift.records import Arrival, Wanted
from newsift.store.mutes import Mute, editing_mutes
from newsift.store.requests import Deliver, PollNow
from newsift.stream.presentation.cards import lead_of
from newsift.stream.presentation.display import headline
from newsift.training import feedback
from newsift.web import access
from newsift.web.visit import Refusal, Visit, quoted

Done = dict[str, str]
_OWN_ADDRESS = re.compile(r"/(?!/)[\w%/.~?&=+-]*", re.ASCII)


def press(button: Callable[[Visit], Done], visit: Visit) -> web.Response:
    if not access.is_own_form(visit.request, visit.form.get("key", ""), visit.form_key):
        advice = "The form came from another site, or from before the token changed. Reload the page."
        raise Refusal(403, "Nothing was changed", advice)
    back = visit.form["back"] if _OWN_ADDRESS.fullmatch(visit.form.get("back", "")) else "/"
    location = f"{back}{'&' if '?' in back else '?'}{urlencode(button(visit))}"
    return web.Response(status=303, headers={"Location": location})


def mute(visit: Visit) -> Done:
    story = visit.story()
    lead = lead_of(visit.stories, story).verdict
    with editing_mutes(visit.state) as mutes:
        mutes[story] = Mute(lead.channel, headline(lead.article))
    return {"done": "muted", "story": story}


def unmute(visit: Visit) -> Done:
    present_id = visit.stories.present_id
    story = present_id(visit.request.match_info["story"])
    if story not in visit.stories.muted:
        visit.story()  # refuses a wrong id, but not that of a muted story whose articles have expired
    with editing_mutes(visit.state) as mutes:
        for each in [each for each in mutes if present_id(each) == story]:
            del mutes[each]
    return {"done": "unmuted"}


def wanted(visit: Visit) -> Done:
    stored = visit.verdict()
    held = stored.verdict
    if held.deliver:
        raise Refusal(409, "It was not held back", f"The verdict {quoted(held.id)} delivered its article.")
    if not visit.delivered_later(held):
        wish = Wanted(held.id, None if held.kind == "off_topic" else stored.story)
        arrival = Arrival(held.article, held.channel, time.time(), held.relevance, wanted=wish)
        visit.requests.add(held.id, Deliver(arrival))
    try:
        feedback.store(visit.database, held, visit.state, deliver=True)
    except InputError:  # it was off topic, or its sources have expired
        return {"done": "wanted-only"}
    return {"done": "wanted"}


def knew(visit: Visit) -> Done:
    try:
        feedback.store(visit.database, visit.verdict().verdict, visit.state, deliver=False)
    except InputError as error:
        raise Refusal(409, "The correction cannot be kept", f"{error}.") from error
    return {"done": "knew"}


def withdraw(visit: Visit) -> Done:
    feedback.withdraw(visit.verdict().verdict.id, visit.state)
    return {"done": "withdrawn"}


def poll(visit: Visit) -> Done:
    name = visit.form.get("feed", "")
    if not visit.settings.feed(name):
        raise Refusal(404, "No such feed", f"The settings have no feed {quoted(name)}.")
    visit.requests.add(name, PollNow(name))
    return {"done": "poll"}
