"""What goes to a channel's `notify` addresses: its delivered articles, and its digests."""

import time
from functools import partial

from pydantic import SecretStr

from newsift.config import Settings
from newsift.config.notify import last_digest_time
from newsift.records import Verdict
from newsift.store.database import Database
from newsift.store.mutes import unmuted_stories
from newsift.store.verdicts import VerdictLog
from newsift.stream.presentation.cards import Names
from newsift.stream.presentation.digest import digest_of
from newsift.stream.sending.messages import articles_message, digest_message
from newsift.stream.sending.receiver import Parcel
from newsift.stream.sending.service import Service

QUIET_SECONDS = 3.0
"""A burst is over when nothing has come for this long."""
LONGEST_BURST_SECONDS = 30
SETTLING_SECONDS = 30
"""An article is stored a little after it arrives, so a digest ends this long ago."""
_MOST_ARTICLES = 300
_REPLAYED_SECONDS = 3600


class _ToAddress:
    def __init__(self, address: SecretStr, channel: str, settings: Settings, database: Database) -> None:
        self._service = Service(address)
        self._channel = channel
        self._settings = settings
        self._database = database


class Notifications(_ToAddress):
    """The cursor is the last verdict sent. A burst is one message, or as few as the service allows."""

    _burst_end = 0
    _burst_started = _burst_grew = 0.0
    _released = 0

    def start(self, last_seq: int) -> int:
        """A new copy of Kafka's verdicts is about to get all their history, which is no news.

        So in an empty log, the cursor is a negative time: that of the oldest arrival to send.
        """
        return last_seq or -int(time.time() - _REPLAYED_SECONDS)

    def is_due(self, cursor: int, *, ending: bool) -> bool:
        newest, arrived = VerdictLog(self._database).last_delivered(self._channel)
        if newest <= max(cursor, 0) or arrived < -cursor:
            return False
        now = time.monotonic()
        if newest != self._burst_end:
            self._burst_started = now if self._burst_end == self._released else self._burst_started
            self._burst_end, self._burst_grew = newest, now
        if ending or now > min(self._burst_grew + QUIET_SECONDS, self._burst_started + LONGEST_BURST_SECONDS):
            self._released = newest
        return self._released > max(cursor, 0)

    def parcel(self, cursor: int, most: int | None) -> Parcel:
        count = min(most or _MOST_ARTICLES, _MOST_ARTICLES)
        rows = VerdictLog(self._database).delivered_after(self._channel, cursor, count, since=-cursor)
        stories = unmuted_stories(self._database)
        waiting = [
            (seq, each)
            for seq, _, body in rows
            if stories.present_id((each := Verdict.from_json(body)).story) not in stories.muted
        ]
        if not waiting:
            return Parcel(rows[-1][0], [], None)
        verdicts, names = [each for _, each in waiting], Names(self._settings, self._database)
        message, told = articles_message(verdicts, names, self._service.fits)
        return Parcel(
            waiting[told - 1][0], [each.id for each in verdicts[:told]], partial(self._service.send, message)
        )


class Digests(_ToAddress):
    """The cursor is the time at which the last digest ended, so each arrival counts in exactly one."""

    def start(self, last_seq: int) -> int:
        return self._last_due(time.time())

    def is_due(self, cursor: int, *, ending: bool) -> bool:
        now = time.time()
        self._until = int(now) + 1 if ending else int(now - SETTLING_SECONDS)
        # A cursor in the future was left by a clock that ran ahead.
        return cursor < self._last_due(min(self._until, now)) or cursor > now + _REPLAYED_SECONDS

    def parcel(self, cursor: int, most: int | None) -> Parcel:
        since = cursor if cursor < self._until else self._last_due(self._last_due(self._until) - 1)
        top = self._settings.channel(self._channel).digest_top
        digest = digest_of(self._database, self._settings, self._channel, since, self._until, top)
        if not digest.cards:
            return Parcel(self._until, [], None)
        return Parcel(
            self._until, [], partial(self._service.send, digest_message(digest, self._service.fits))
        )

    def _last_due(self, moment: float) -> int:
        return last_digest_time(self._settings.channel(self._channel).digest_at, moment)
