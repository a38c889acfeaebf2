"""`newsift topic`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click
import msgspec

from newsift.cli import a_file, main
from newsift.cli.options import input_file, together
from newsift.cli.output import hanging, refusals, say, show, title_of
from newsift.errors import reading
from newsift.feeds.files import read_articles
from newsift.filter.novelty_filter import in_batches
from newsift.records import Article
from newsift.relevance import Topic, topic_file
from newsift.relevance.gate import untrained
from newsift.text.analysis import Analysis
from newsift.training.topics import evaluate_topic, split_by_label

_WORDS_SHOWN = 12
_topic = click.argument("path", metavar="TOPIC", type=a_file)
_files = click.argument("files", nargs=-1, required=True, type=input_file)
_split = click.option("--split", help="Read only the articles whose `split` field has this value.")
_labelled_input = together(
    click.argument("files", nargs=-1, type=input_file),
    click.option("--label", help="The label of the relevant articles in FILES."),
    click.option("--field", default="topics", show_default=True, help="The field that holds the labels."),
    click.option("--relevant", multiple=True, type=input_file, help="A file of relevant articles."),
    click.option("--other", multiple=True, type=input_file, help="A file of other articles."),
    _split,
)


@main.group("topic")
def command() -> None:
    """Make and improve the topics that channels follow."""


def _read(files: Iterable[str], split: str | None) -> Iterator[Article]:
    for file in files:
        for article in read_articles(file, refusals(), on_warning=say):
            if split is None or article.extra.get("split") == split:
                yield article


def _examples(given: dict[str, Any]) -> tuple[list[Article], list[Article]]:
    if bool(given["files"]) != (given["label"] is not None):
        raise click.UsageError("FILES and --label go together; unlabelled files go in --relevant and --other")
    relevant, other = (list(_read(given[side], given["split"])) for side in ("relevant", "other"))
    if not given["files"]:
        return relevant, other
    labelled = split_by_label(_read(given["files"], given["split"]), given["field"], given["label"])
    return relevant + labelled[0], other + labelled[1]


@command.command()
@_labelled_input
@click.option("--relevant-sentences", multiple=True, type=input_file, help="A file of them, one a line.")
@click.option("--other-sentences", multiple=True, type=input_file, help="A file of them, one a line.")
@click.option("--keyword", "-k", "keywords", multiple=True, help="A word or phrase, in place of examples.")
@click.option("--out", "-o", required=True, type=a_file, help="The topic file to write.")
def train(keywords: tuple[str, ...], out: Path, **given: Any) -> None:
    """Make a topic from labelled articles, or from keywords.

    Articles are JSON Lines, JSON, CSV or saved feeds. --relevant, --other and --keyword can be repeated.
    """
    sentences: dict[str, Any] = {key: _lines(given[key]) for key in ("relevant_sentences", "other_sentences")}
    relevant, other = _examples(given)
    if keywords and (relevant or other or any(sentences.values())):
        raise click.UsageError("give either --keyword or examples, not both")
    topic = Topic.from_keywords(keywords) if keywords else Topic.train(relevant, other, **sentences)
    topic.save(out)
    say(f"Wrote {out}, for {' and '.join(topic.languages) or 'every language'}.")
    if not keywords:
        say(f"Trained on {len(relevant):,} relevant and {len(other):,} other articles.")
        _say_words("Related", topic.related)
        _say_words("Unrelated", topic.unrelated)


@command.command()
@_topic
@_files
@_split
@click.option("--out", "-o", type=a_file, help="Where to write the new version.  [default: TOPIC]")
def learn(path: Path, files: tuple[str, ...], split: str | None, out: Path | None) -> None:
    """Grow TOPIC's lexicons from the unlabelled articles in FILES.

    Running workers pick up the new version. An update that does worse on the topic's kept examples is
    refused: nothing is written, and the exit status is 1.
    """
    topic = Topic.load(path).learn(_read(files, split))
    assert topic.update
    say(topic.update.reason)
    if not topic.update.accepted:
        raise SystemExit(1)
    topic.save(out or path)
    _say_words("Added", topic.update.added)
    _say_words("Removed", topic.update.removed)
    say(f"Wrote version {topic.version} to {out or path}.")


@command.command()
@_topic
@_files
@_split
def score(path: Path, files: tuple[str, ...], split: str | None) -> None:
    """Print how relevant each article in FILES is to TOPIC."""
    topic = Topic.load(path)
    if sys.stdout.isatty():
        click.secho("Level  Score  Article, and the words that decided", bold=True)
    for articles in in_batches(_read(files, split)):
        analyses = [Analysis(article) for article in articles]
        for article, analysis, found in zip(articles, analyses, topic.score(analyses), strict=True):
            note = None if topic.covers(analysis.language) else untrained(analysis)
            if sys.stdout.isatty():
                label = f"{found.level:<7}{found.score:<7.2f}"
                click.echo(hanging(label, title_of(article), bold=found.relevant))
                if why := note or ", ".join(found.words):
                    click.echo(hanging(" " * len(label), why, dim=True))
            else:
                line = {"id": article.id, "title": article.title, **msgspec.to_builtins(found), "note": note}
                click.echo(msgspec.json.encode(line))


@command.command()
@_topic
@_labelled_input
def evaluate(path: Path, **given: Any) -> None:
    """Measure TOPIC on labelled articles that it was not trained on."""
    show(evaluate_topic(Topic.load(path), *_examples(given)), _levels)


@command.command()
@_topic
@click.option("--out", "-o", required=True, type=a_file, help="The copy to write.")
def export(path: Path, out: Path) -> None:
    """Write a copy of TOPIC to share, without the text of its examples. It scores the same."""
    if out.resolve() == path.resolve():
        raise click.UsageError("--out must be another file, because TOPIC needs its examples to learn")
    keywords, model, kept, version = topic_file.load(path)
    topic_file.save(out, keywords, model, (), version)
    say(f"Wrote {out}, without the {len(kept):,} examples.")


def _levels(report: dict[str, Any]) -> Iterator[str]:
    yield "{articles:,} articles, {relevant:,} relevant\nmin_level  precision  recall      F".format(**report)
    for level, row in report["levels"].items():
        yield f"{level:9}  {row['precision']:9.3f}  {row['recall']:6.3f}  {row['f']:5.3f}"


def _lines(files: Iterable[str]) -> list[str]:
    lines: list[str] = []
    for name in files:
        with reading(f"{name} (as UTF-8 text)"), click.open_file(name, encoding="utf-8-sig") as file:
            lines += filter(str.strip, file)
    return lines


def _say_words(heading: str, words: Iterable[str]) -> None:
    if listed := list(words):
        say(f"{heading} ({len(listed):,}): {', '.join(listed[:_WORDS_SHOWN])}")
