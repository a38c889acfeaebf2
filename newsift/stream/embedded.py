"""The embedded way to run: judge a batch, commit it, and only then show it."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from newsift.filter import NoveltyFilter
from newsift.filter.novelty_filter import in_batches, in_batches_for_decide
from newsift.records import Arrival, Article, Verdict
from newsift.store.requests import PollNow, Requests
from newsift.stream import metrics

Output = Callable[[Sequence[Verdict]], None]
"""Returns once the verdicts have left the process."""

Reached = Mapping[str, bytes | None] | None
"""Positions, stored with the verdicts so that input is marked as read only once it is safe."""
_UNSHOWN = "output/unshown-after"


class Pipeline:
    """After a crash, output may repeat a verdict, with the same id, and never skips one."""

    def __init__(self, novelty_filter: NoveltyFilter, output: Output) -> None:
        self._filter = novelty_filter
        self._output = output
        if cursor := novelty_filter.positions.get(_UNSHOWN):
            for verdicts in in_batches(verdict for verdict, _ in novelty_filter.log.after(int(cursor))):
                output(verdicts)
            novelty_filter.positions.put({_UNSHOWN: None})

    def process(
        self, articles: Iterable[Article], positions: Reached = None, channel: str | None = None
    ) -> list[Verdict]:
        with metrics.stage("relevance"):
            arrivals = self._filter.intake.admit(articles, channel)
        return self.judge(arrivals, positions)

    def judge(self, arrivals: Sequence[Arrival], positions: Reached = None) -> list[Verdict]:
        verdicts: list[Verdict] = []
        with self._filter.memory.transaction():
            self._filter.positions.put({**(positions or {}), _UNSHOWN: b"%d" % self._filter.log.last_seq()})
            for batch in in_batches_for_decide(arrivals):
                with metrics.stage("novelty"):
                    decision = self._filter.decide(batch)
                with metrics.stage("commit"):
                    self._filter.commit(batch, decision)
                verdicts += decision.verdicts
        with metrics.stage("output"):
            self._output(verdicts)
        self._filter.positions.put({_UNSHOWN: None})
        metrics.judged(arrivals, verdicts)
        metrics.memory(self._filter)
        return verdicts

    def obey_buttons(self, poll_now: Callable[[str], None] = lambda feed: None) -> None:
        """Does what has been asked for on the pages of the filter's state folder."""
        for request in Requests(self._filter.database).take():
            if isinstance(request, PollNow):
                poll_now(request.feed)
            else:
                self.judge([request.arrival])
