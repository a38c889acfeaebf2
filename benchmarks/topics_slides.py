"""The experiments of He et al.: `python -m benchmarks.topics_slides [PLOT.png]`."""

import random
import sys
from pathlib import Path
from statistics import mean

import numpy as np
from matplotlib.figure import Figure
from msgspec.structs import replace

from benchmarks.topics_data import Labelled, analyses, largest_topics, measured, splits, trained
from newsift import Topic
from newsift.relevance import Method
from newsift.relevance.training import measure

PUBLISHED = Method(z_values=False, positions=False, reinforcement=False, pruning=False, probabilities=False)
CONFIGURATIONS = (
    ("ME + SingleRelWordMatch", replace(PUBLISHED, combinations=False, unrelated=False), False, 0.7549),
    ("ME + RelatedWordCom", replace(PUBLISHED, unrelated=False), False, 0.8176),
    ("ME + CharacteristicWordCom", PUBLISHED, False, 0.8264),
    ("ME + CharacteristicWordCom + Self-Learning", PUBLISHED, True, 0.8318),
)
# In reuters21578: the sub-topic trained on, and the one streamed. A fifth of each sample is relevant.
DOMAINS = {
    "Farm goods: grain, then coffee, cocoa and sugar": ({"grain"}, {"coffee", "cocoa", "sugar"}),
    "Money: currencies, then interest rates": ({"money-fx"}, {"interest"}),
}
STEPS = (100, 200, 300, 400)
DRAWS = 5


def configurations() -> None:
    """On bbc, where a topic is a fifth of the articles, as in the slides' own corpus."""
    train, test = splits("bbc")
    print(f"{'bbc, mean of five topics':43} precision  recall       F  slides' F")
    for title, method, learns, published in CONFIGURATIONS:
        results = []
        for name in largest_topics(train):
            topic = trained(train, name, method)
            results.append(measured(topic.learn(analyses(test)) if learns else topic, test, name))
        precision, recall, f = map(mean, zip(*results, strict=True))
        print(f"{title:43} {precision:9.4f}  {recall:6.4f}  {f:6.4f}  {published:9.4f}", flush=True)


def curve(topic: Topic, stream: list[Labelled], wanted: set[str], *, learns: bool) -> list[float]:
    """F over all articles so far. Each hundred is classified before it is learned from."""
    labels = [bool(each.topics & wanted) for each in stream]
    answers: list[bool] = []
    points = []
    for end in STEPS:
        hundred = analyses(stream[len(answers) : end])
        answers += [each.relevant for each in topic.score(hundred)]
        points.append(measure(labels[:end], answers).f)
        if learns and end < STEPS[-1]:
            topic = topic.learn(hundred)
    return points


def adaptation(first: set[str], second: set[str]) -> dict[str, list[float]]:
    articles = [each for part in splits("reuters21578") for each in part if each.topics]
    old = [each for each in articles if each.topics & first and not each.topics & second]
    new = [each for each in articles if each.topics & second and not each.topics & first]
    rest = [each for each in articles if not each.topics & (first | second)]
    curves: dict[str, list[list[float]]] = {}
    for seed in range(DRAWS):
        draw = random.Random(seed).sample
        others = draw(rest, 720)
        stream = draw(draw(new, 80) + others[400:], 400)
        relevant = analyses(draw(old, 100))
        for title, method in (("as published", PUBLISHED), ("defaults", Method())):
            topic = Topic.train(relevant, analyses(others[:400]), method=method)
            for learns in (False, True):
                label = f"{title}, {'self-learning' if learns else 'fixed'}"
                curves.setdefault(label, []).append(curve(topic, stream, second, learns=learns))
    return {label: np.mean(each, 0).tolist() for label, each in curves.items()}


def main(plot: Path) -> None:
    configurations()
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (title, domains) in zip(figure.subplots(1, len(DOMAINS)), DOMAINS.items(), strict=True):
        print(f"\n{title}; F after {STEPS} articles, mean of {DRAWS} draws")
        for at, (label, points) in enumerate(adaptation(*domains).items()):
            print(f"{label:28}", *(f"{point:.4f}" for point in points), sep="  ", flush=True)
            axes.plot(STEPS, points, "o-" if at % 2 else "o--", color=f"C{at // 2}", label=label)
        axes.set(xlabel="articles streamed", ylabel="F so far", xticks=STEPS, ylim=(0, 1))
        axes.set_title(title, fontsize=10)
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(plot, dpi=100)


if __name__ == "__main__":
    main(
        Path(sys.argv[1])
        if sys.argv[1:]
        else Path(__file__).parent.parent / "docs/images/topic-adaptation.png"
    )
