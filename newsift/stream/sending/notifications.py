"""What goes to a channel's `notify` addresses: its delivered articles, and its digests."""

import time
from functools import partial

from newsift.config.notify import last_digest_time
from newsift.records import Verdict
from newsift.store.mutes import unmuted_stories
from newsift.stream.presentation.cards import Names
from newsift.stream.presentation.digest import digest_of
from newsift.stream.sending.messages import articles_message, digest_message
from newsift.stream.sending.queue import Parcel
from newsift.stream.sending.service import Service

QUIET_SECONDS = 3.0
"""A burst is over when nothing has come for this long."""
_LONGEST_BURST_SECONDS = 30
_SETTLING_SECONDS = 30
"""An article is stored a little after it arrives, so a digest ends this long ago."""
_MOST_ARTICLES = 300
_REPLAYED_SECONDS = 3600


class Notifications(Service):
    """The cursor is the last verdict sent. A burst is one message, or as few as the service allows."""

    _burst_end = _released = 0
    _burst_started = _burst_grew = 0.0

    def _start(self, last_seq: int) -> int:
        """A new copy of Kafka's verdicts is about to get all their history, which is no news.

        So in an empty log, the cursor is a negative time: that of the oldest arrival to send.
        """
        return last_seq or -int(time.time() - _REPLAYED_SECONDS)

    def _is_due(self) -> bool:
        (newest, arrived), now = self._verdicts.last_delivered(self.to.channel), time.monotonic()
        if newest <= max(self._cursor, 0) or arrived < -self._cursor:
            return False
        if newest != self._burst_end:
            self._burst_started = now if self._burst_end == self._released else self._burst_started
            self._burst_end, self._burst_grew = newest, now
        over = min(self._burst_grew + QUIET_SECONDS, self._burst_started + _LONGEST_BURST_SECONDS)
        if self.deadline or now > over:
            self._released = newest
        return self._released > max(self._cursor, 0)

    def _parcel(self) -> Parcel:
        count, stories = min(self._most or _MOST_ARTICLES, _MOST_ARTICLES), unmuted_stories(self._database)
        rows = self._verdicts.delivered_after(self.to.channel, self._cursor, count, since=-self._cursor)
        waiting = {seq: Verdict.from_json(body) for seq, _, body in rows}
        seqs = [seq for seq, each in waiting.items() if stories.present_id(each.story) not in stories.muted]
        if not seqs:
            return max(waiting), [], None
        verdicts = [waiting[seq] for seq in seqs]
        message, told = articles_message(verdicts, Names(self.settings, self._database), self._fits)
        return seqs[told - 1], [each.id for each in verdicts[:told]], partial(self._send, message)


class Digests(Service):
    """The cursor is the time at which the last digest ended, so each arrival counts in exactly one."""

    def _start(self, last_seq: int) -> int:
        return self._last_due(time.time())

    def _is_due(self) -> bool:
        now = time.time()
        self._until = int(now) + 1 if self.deadline else int(now - _SETTLING_SECONDS)
        # A cursor in the future was left by a clock that ran ahead.
        return not self._last_due(min(self._until, now)) <= self._cursor <= now + _REPLAYED_SECONDS

    def _parcel(self) -> Parcel:
        channel, until = self.to.channel, self._until
        since = self._cursor if self._cursor < until else self._last_due(self._last_due(until) - 1)
        top = self.settings.channel(channel).digest_top
        digest = digest_of(self._database, self.settings, channel, since, until, top)
        send = partial(self._send, digest_message(digest, self._fits)) if digest.cards else None
        return until, [], send

    def _last_due(self, moment: float) -> int:
        return last_digest_time(self.settings.channel(self.to.channel).digest_at, moment)
