"""Articles and digests as short plain messages, for chat, push and mail. Each leads with what is new."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import quote

from newsift.records import DEFAULT_CHANNEL, Verdict
from newsift.stream.presentation import display
from newsift.stream.presentation.cards import Names
from newsift.stream.presentation.digest import Digest, reported_by, title_of

_LONGEST_LINE = 200
_SHORTEST_LINE = 10
_FACTS_SHOWN = 3

# Services differ in how they escape, and Apprise passes text to most of them as it is. So what could
# start a mention or an emoji gets an invisible gap after it, and what could be markup gets a look-alike.
_GAP = "\u200b"
_NEEDS_GAP = re.compile(
    r"(?<![\w.])@(?=\S)|@(?=everyone|here|channel|all|room)|:(?=[a-z_+-][\w+-]{0,40}:)|&(?=#?\w{1,30};)"
    r"|\](?=[(\[:])|^(?=[#>+-]|\d+[.)] )",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"[*`~\\]|(?<![^\W_])_|_(?![^\W_])|<(?=[^\s\d])|\|(?=\|)")
_LOOK_ALIKES = dict(zip("*`~\\_<|", "∗ˋ∼⧵ˍ‹¦", strict=True))
_MENTION_IN_LINK = re.compile(r"@(?=everyone|here|channel|all|room)", re.IGNORECASE)


class Message(NamedTuple):
    title: str
    body: str


Fits = Callable[[Message], bool]


class _Blurb(NamedTuple):
    lead: str
    details: list[str]
    source: str
    link: str

    def text(self, *, brief: bool) -> str:
        told = [self.lead] if brief else [self.lead, *self.details, self.source]
        return "\n".join(filter(None, [*map(inert, told), self.link]))


def articles_message(verdicts: Sequence[Verdict], names: Names, fits: Fits) -> tuple[Message, int]:
    """As many of a channel's verdicts as fit in one message, from the first, and how many that is."""
    blurbs = [_blurb(verdict, names) for verdict in verdicts]
    channel = verdicts[0].channel

    def title(count: int) -> str:
        updates = sum(verdict.kind == "update" for verdict in verdicts[:count])
        parts = [(count - updates, "new article"), (updates, "update")]
        counted = " and ".join(f"{number} {noun}{'s' * (number != 1)}" for number, noun in parts if number)
        return inert(counted + ("" if channel == DEFAULT_CHANNEL else f" in {channel}"))

    message, count = _listing(title, blurbs, fits)
    return (message, count) if count > 1 else (_alone(blurbs[0], fits), 1)


def digest_message(digest: Digest, fits: Fits) -> Message:
    """Without its last stories, if the service has no room for them."""
    blurbs = []
    for card in digest.cards:
        latest = []
        for each in card.developments:
            latest += [f"Since: {display.headline(each.verdict.article)}", display.what_changed(each.verdict)]
        blurbs.append(_Blurb(card.title, latest, reported_by(card), _link(card.lead.verdict)))
    message, count = _listing(lambda count: inert(title_of(digest)), blurbs, fits)
    return message if count else _alone(blurbs[0], fits)


def inert(line: str) -> str:
    """Reads the same, but no service takes any of it for a mention or for markup."""
    line = _MARKUP.sub(lambda found: _LOOK_ALIKES[found[0]], " ".join(display.showable(line).split()))
    return _NEEDS_GAP.sub(rf"\g<0>{_GAP}", line)


def _blurb(verdict: Verdict, names: Names) -> _Blurb:
    article = verdict.article
    headline = display.shortened(display.headline(article), _LONGEST_LINE)
    if verdict.kind != "update":
        label = "" if verdict.kind == "new" else f"{display.KIND_LABELS[verdict.kind]}: "
        return _Blurb(label + headline, [display.teaser(article)], names.of(article), _link(verdict))
    changes = [change for change in verdict.changes if change.was][:_FACTS_SHOWN]
    lines = [line for change in changes for line in (("Now: ", change.now), ("Was: ", change.was))]
    lines += [("", sentence) for sentence in display.added_sentences(verdict)[: _FACTS_SHOWN - len(changes)]]
    if not changes and (not lines or article.title in verdict.new_sentences):
        lines.insert(0, ("", headline))
    lines = [(label, display.shortened(text, _LONGEST_LINE)) for label, text in lines]
    if all(text != headline for _, text in lines):
        lines.append(("From: ", headline))
    details = [label + text for label, text in lines[1:]]
    return _Blurb(f"Update: {lines[0][1]}", details, names.of(article), _link(verdict))


def _link(verdict: Verdict) -> str:
    article = verdict.article
    link = display.link(article.url) or display.link(article.enclosure) or display.link(article.image) or ""
    return _MENTION_IN_LINK.sub("%40", quote(link, "%/:?#@!$&'+,;="))


def _listing(title: Callable[[int], str], blurbs: Sequence[_Blurb], fits: Fits) -> tuple[Message, int]:
    """All of them in full, or else as many as fit with only their first lines and links."""

    def first(count: int, *, brief: bool) -> Message:
        return Message(title(count), "\n\n".join(each.text(brief=brief) for each in blurbs[:count]))

    if fits(whole := first(len(blurbs), brief=False)):
        return whole, len(blurbs)
    count = bisect_left(range(1, len(blurbs) + 1), True, key=lambda n: not fits(first(n, brief=True)))
    return first(count, brief=True), count


def _alone(blurb: _Blurb, fits: Fits) -> Message:
    for form, brief in ((blurb, False), (blurb, True), (blurb._replace(link=""), True)):
        title, _, body = form.text(brief=brief).partition("\n")
        if fits(message := Message(title, body)):
            return message
    cuts = (inert(display.shortened(blurb.lead, cut)) for cut in range(_LONGEST_LINE, _SHORTEST_LINE, -10))
    return next(filter(fits, (Message(line, "") for line in cuts)), message)
