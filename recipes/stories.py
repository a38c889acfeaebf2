"""Trains the story model on its own decisions: one round groups the streams, and the next learns."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from scipy.sparse import csr_array
from sklearn.neural_network import MLPClassifier

from newsift.classifier import stories
from newsift.classifier.stories import Relation, Storyteller, probabilities
from newsift.classifier.story_evidence import Story
from newsift.index.memory import Memory
from newsift.index.story_draft import StoryDraft
from newsift.records import Arrival
from newsift.store.changes import Delivered, Joined
from newsift.store.database import Database
from newsift.text.analysis import Analyser
from newsift.text.terms import Floats
from recipes import story_streams
from recipes.story_streams import Item

_NETWORKS = 3
_HIDDEN = {"within": 32, "across": 8, "join": 8}
_FIRST_GUESS = {"within": 0.17, "across": 0.6, "join": 0.4}
"""Before there is a model, the first number of the evidence decides."""
_SOURCES = 4
_RELATED = 0.13

Networks = dict[str, list[Floats]]


class Learner(Storyteller):
    """Notes each question that it is asked, with the share of the story that is of the right event."""

    def __init__(self, networks: Networks, analyse: Analyser) -> None:
        super().__init__()
        self.rows: dict[str, list[list[float]]] = defaultdict(list)
        self.labels: dict[str, list[float]] = defaultdict(list)
        self.networks = networks
        self.translations = False
        self.guided = False
        """It is given the right answers: a story that mixes two events would teach nothing about either."""
        self._memory = Memory(Database(None, judging=True), analyse, "cpu")
        self._events: dict[str, str] = {}
        self._event = ""

    def chances(self, question: Relation, rows: list[list[float]], stories: Sequence[Story]) -> list[float]:
        events = [[self._events[each.verdict_id] for each in story.members] for story in stories]
        own = events.pop(0) if question == "join" else [self._event]
        shares = [sum(map(each.count, own)) / len(each) / len(own) for each in events]
        # NTREX has several articles on one event, and names only the original of each translation.
        if question == "across" or not self.translations:
            self.rows[question] += rows
            self.labels[question] += [share > 0 for share in shares] if question == "across" else shares
        if self.guided:
            return shares
        if self.networks:
            return probabilities(self.networks[question], rows)
        return [min(max(row[0] / _FIRST_GUESS[question] - 0.55, 0), 1) for row in rows]

    def group(self, items: Sequence[Item]) -> list[str]:
        """Each item's story, in the end."""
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


def fit(rows: Floats, shares: Sequence[float], hidden: int) -> list[Floats]:
    """Several small networks are averaged by laying their hidden layers side by side."""
    mean, spread = rows.mean(0), rows.std(0) + 1e-3
    networks = [
        MLPClassifier(
            (hidden,), alpha=0.2, batch_size=256, learning_rate_init=1.5e-3, random_state=seed,
            max_iter=min(max(10, 1_000_000 // len(rows)), 100),
        ).fit((rows - mean) / spread, np.random.default_rng(seed).random(len(rows)) < shares)
        for seed in range(_NETWORKS)
    ]  # fmt: skip
    first = np.hstack([each.coefs_[0] for each in networks]) / spread[:, None]
    return [
        first,
        np.hstack([each.intercepts_[0] for each in networks]) - mean @ first,
        np.vstack([each.coefs_[1] for each in networks])[:, 0] / _NETWORKS,
        np.mean([each.intercepts_[1] for each in networks]),
    ]


def learn(data: Path, names: Sequence[str]) -> Networks:
    """A first guess groups some of the streams, and what is learned from that groups them all."""
    random, analyse, networks = Random(0), Analyser(10**9), Networks()
    own = [
        *story_streams.feeds(data, names, random),
        *story_streams.whole_articles(data, random),
        *story_streams.invented(random),
    ]
    guided = list(story_streams.look_alikes(data, random))
    translations = list(story_streams.translations(data, random))
    for step in (3, 1):
        learner = Learner(networks, analyse)
        for streams in (own, guided, translations):
            learner.guided, learner.translations = streams is guided, streams is translations
            for stream in streams[::step]:
                learner.group(stream)
        networks = {
            name: fit(np.array(rows, np.float32), learner.labels[name], _HIDDEN[name])
            for name, rows in learner.rows.items()
        }
    return networks


def build(data: Path) -> None:
    networks = learn(data, story_streams.names_in(data))
    layers = {f"{name}{n}": layer for name, each in networks.items() for n, layer in enumerate(each)}
    np.savez(stories.FILE, allow_pickle=False, **layers)
