"""The stored memory, with what is kept in RAM to search it. That is all rebuilt from the store."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from newsift.index.channel import ChannelIndex
from newsift.index.flat import ON_CPU, on_gpu
from newsift.index.outline import RECIPE, Comparer, outline_of
from newsift.index.recent import RECENT, Recent
from newsift.records import Article
from newsift.store.changes import Change, Delivered
from newsift.store.database import Database
from newsift.store.memory import StoredMemory
from newsift.text.analysis import Analysis


class Memory(StoredMemory):
    def __init__(self, database: Database, analyse: Callable[[Article], Analysis], device: str) -> None:
        super().__init__(database)
        self.analyse = analyse
        self.compare = Comparer()
        self._device = on_gpu() if device == "cuda" else ON_CPU
        self._indexes: dict[str, ChannelIndex] = {}
        self._recent: dict[str, Recent] = {}

    def index(self, channel: str) -> ChannelIndex:
        """Loading it reads no text, unless an outline is missing or of another recipe."""
        if channel not in self._indexes:
            index = ChannelIndex(self.compare, self._device)
            for rows in self.outlines(channel, RECIPE):
                made = self._outlined({seq: self.by_seq(seq) for seq, _, kept in rows if not kept})
                index.add([(seq, arrived, kept or made[seq]) for seq, arrived, kept in rows])
            self._indexes[channel] = index
        return self._indexes[channel]

    def recent(self, channel: str) -> Recent:
        if channel not in self._recent:
            latest = self.latest(channel, RECENT)
            self._recent[channel] = Recent((each, self.analyse(each.article)) for each in latest)
        return self._recent[channel]

    def sizes(self) -> dict[str, int]:
        """The number of articles held for each channel in use."""
        return {channel: len(index) for channel, index in self._indexes.items()}

    def unload(self, channel: str) -> None:
        """Frees a channel's RAM. It is read from the store again when next needed."""
        self._indexes.pop(channel, None)
        self._recent.pop(channel, None)

    def drop(self, channel: str) -> None:
        super().drop(channel)
        self.unload(channel)

    def apply(self, changes: Iterable[Change]) -> None:
        added: dict[str, dict[int, Delivered]] = defaultdict(dict)
        removed: dict[str, list[int]] = defaultdict(list)
        with self.transaction():
            for seq, change in self._store(changes):
                if isinstance(change, Delivered):
                    added[change.channel][seq] = change
                    self._note_delivery(change)
                    continue
                if not added[change.channel].pop(seq, None):
                    removed[change.channel].append(seq)
                if recent := self._recent.get(change.channel):
                    recent.remove(change.verdict_id)
            for channel, delivered in added.items():
                outlines = self._outlined(delivered)
                if channel in self._indexes:
                    entries = [(seq, each.arrived, outlines[seq]) for seq, each in delivered.items()]
                    self._indexes[channel].add(entries)
                    self._indexes[channel].remove(removed[channel])

    def _note_delivery(self, delivered: Delivered) -> None:
        if recent := self._recent.get(delivered.channel):
            try:
                recent.add(delivered, self.analyse(delivered.article))
            except Exception:  # a model's failure is reported when a story is next asked for
                del self._recent[delivered.channel]

    def _outlined(self, delivered: dict[int, Delivered]) -> dict[int, bytes]:
        outlines = {seq: outline_of(self.analyse(each.article)) for seq, each in delivered.items()}
        if outlines:
            self.put_outlines(RECIPE, outlines)
        return outlines

    def _clear_caches(self) -> None:
        super()._clear_caches()
        self._indexes.clear()
        self._recent.clear()
