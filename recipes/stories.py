"""Trains the story model on its own decisions: one round groups the streams, and the next learns."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from scipy.sparse import csr_array
from sklearn.neural_network import MLPClassifier

from newsift.classifier import stories
from newsift.classifier.stories import Question, Storyteller, probabilities
from newsift.index.memory import Memory
from newsift.index.story_draft import StoryDraft
from newsift.records import Arrival
from newsift.store.changes import Delivered, Joined
from newsift.store.database import Database
from newsift.text.analysis import Analyser
from newsift.text.terms import Floats
from recipes import story_streams
from recipes.story_streams import Item

KEPT_FOR_THRESHOLDS = (
    "world-2023-11-01", "world-2023-10-25", "world-2023-09-26", "tech-2023-10-03", "polish-2023-10-26",
    "chinese-2025-10-22",
)  # fmt: skip
_NETWORKS = 4
_HIDDEN = {"within": 48, "across": 8, "join": 8}
_FIRST_GUESS = {"within": 0.27, "across": 0.6, "join": 0.45}
"""Before there is a model, the first number of the evidence decides."""
_SOURCES = 4
_RELATED = 0.13

Networks = dict[str, list[Floats]]


class Learner(Storyteller):
    """Notes each question that it is asked, with the right answer."""

    def __init__(self, networks: Networks, analyse: Analyser) -> None:
        super().__init__()
        self.rows: dict[str, list[Floats]] = defaultdict(list)
        self.labels: dict[str, list[bool]] = defaultdict(list)
        self.networks = networks
        self._memory = Memory(Database(None, judging=True), analyse, "cpu")
        self._events: dict[str, str] = {}
        self._event = ""

    def chances(self, question: Question, rows: Floats, groups: Sequence[list[Delivered]]) -> Floats:
        events = [[self._events[each.verdict_id] for each in group] for group in groups]
        own = events.pop(0) if question == "join" else [self._event]
        self.rows[question].append(rows)
        # NTREX has several articles on one event, and names only the original of each translation.
        least = 1e-9 if question == "across" else 0.5
        self.labels[question] += [
            sum(map(each.count, own)) >= least * len(each) * len(own) for each in events
        ]
        if self.networks:
            return probabilities(self.networks[question], rows)
        return (rows[:, 0] / _FIRST_GUESS[question] - 0.55).clip(0, 1)

    def group(self, items: Sequence[Item]) -> list[str]:
        """Each item's story, in the end."""
        self._portraits.clear()
        draft, cosines = StoryDraft(self._memory, "", 1), self._cosines(items)
        delivered: dict[int, Delivered] = {}
        is_delivered = np.array([not item.told_by for item in items])
        told: dict[str, str] = {}
        found = []
        for at, (article, self._event, told_by) in enumerate(items):
            close = np.flatnonzero(is_delivered[:at] & (cosines[at, :at] >= _RELATED))
            sources = [delivered[each] for each in close[np.argsort(-cosines[at, close])[:_SOURCES]]]
            story, joined, _ = self._place(Arrival(article, "", 0), sources, draft)
            story = told[article.id] = story or told.get(told_by or "", str(at))
            found.append(story)
            if not told_by:
                for earlier in joined:
                    draft.stage(Joined("", earlier, story, 0))
                delivered[at], self._events[str(at)] = Delivered("", str(at), article, story, 0), self._event
                draft.stage(delivered[at])
        return list(map(draft.present, found))

    def _cosines(self, items: Sequence[Item]) -> Floats:
        bags = [self._memory.analyse(item.article).bag for item in items]
        columns = np.unique(np.concatenate([bag.terms for bag in bags]), return_inverse=True)[1]
        bounds = np.cumsum([0, *(len(bag.terms) for bag in bags)])
        matrix = csr_array((np.concatenate([bag.weights for bag in bags]), columns, bounds))
        return np.asarray((matrix @ matrix.T).toarray())


def fit(rows: Floats, labels: Sequence[bool], hidden: int) -> list[Floats]:
    """Several small networks are averaged by laying their hidden layers side by side."""
    mean, spread = rows.mean(0), rows.std(0) + 1e-3
    networks = [
        MLPClassifier(
            (hidden,), alpha=0.5, batch_size=256, learning_rate_init=2e-3, random_state=seed,
            max_iter=min(max(10, 1_000_000 // len(rows)), 100),
        ).fit((rows - mean) / spread, labels)
        for seed in range(_NETWORKS)
    ]  # fmt: skip
    first = np.hstack([each.coefs_[0] for each in networks]) / spread[:, None]
    return [
        first,
        np.hstack([each.intercepts_[0] for each in networks]) - mean @ first,
        np.vstack([each.coefs_[1] for each in networks])[:, 0] / _NETWORKS,
        np.mean([each.intercepts_[1] for each in networks]),
    ]


def learn(rounds: Sequence[Sequence[list[Item]]]) -> Networks:
    """Each round is grouped by what was learned from those before it."""
    learner = Learner({}, Analyser(10**9))
    for streams in rounds:
        for stream in streams:
            learner.group(stream)
        learner.networks = {
            name: fit(np.vstack(learner.rows[name]), learner.labels[name], size)
            for name, size in _HIDDEN.items()
        }
    return learner.networks


def streams_of(data: Path, names: Sequence[str]) -> list[list[Item]]:
    random = Random(0)
    return [
        *story_streams.feeds(data, names, random),
        *story_streams.whole_articles(data, random),
        *story_streams.invented(random),
        *story_streams.translations(data, random),
    ]


def build(data: Path) -> None:
    names = sorted(path.name.partition(".")[0] for path in (data / "streams/train").iterdir())
    names = [name for name in names if name not in KEPT_FOR_THRESHOLDS]
    streams = streams_of(data, names)
    networks = learn([streams[::3], streams, list(story_streams.feeds(data, names[::-1], Random(1)))])
    layers = {f"{name}{n}": layer for name, each in networks.items() for n, layer in enumerate(each)}
    np.savez(stories.FILE, allow_pickle=False, **layers)
