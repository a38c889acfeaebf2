"""`newsift topic`: makes, improves and tries out topics."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newsift.cli.options import together
from newsift.cli.summary import going_on_past_refusals, quiet_when_unread, say
from newsift.cli.terminal import columns, hanging, plain

if TYPE_CHECKING:
    from newsift.records import Article

_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)
_TOPIC = click.Path(dir_okay=False, path_type=Path)
_WORDS_SHOWN = 12
_BATCH_SIZE = 256


@click.group("topic")
@click.pass_context
def command(ctx: click.Context) -> None:
    """Make and improve the topics that channels follow."""
    ctx.obj = ctx.with_resource(going_on_past_refusals())
    ctx.with_resource(quiet_when_unread())


_split = click.option("--split", help="Read only the articles whose `split` field has this value.")
_labelled_input = together(
    click.argument("files", nargs=-1, type=_FILE),
    click.option("--label", help="The label of the relevant articles in FILES."),
    click.option("--field", default="topics", show_default=True, help="The field that holds the labels."),
    click.option("--relevant", multiple=True, type=_FILE, help="A file of relevant articles."),
    click.option("--other", multiple=True, type=_FILE, help="A file of other articles."),
    _split,
)


def _read(files: Iterable[str], split: str | None) -> Iterator["Article"]:
    from newsift.feeds.files import read_articles

    for file in files:
        for article in read_articles(file, click.get_current_context().obj, on_warning=say):
            if split is None or article.extra.get("split") == split:
                yield article


def _examples(given: dict[str, Any]) -> tuple[list["Article"], list["Article"]]:
    from newsift.training.topics import split_by_label

    if bool(given["files"]) != (given["label"] is not None):
        raise click.UsageError("FILES and --label go together; unlabelled files go in --relevant and --other")
    relevant, other = (list(_read(given[side], given["split"])) for side in ("relevant", "other"))
    if not given["files"]:
        return relevant, other
    labelled = split_by_label(_read(given["files"], given["split"]), given["field"], given["label"])
    return relevant + labelled[0], other + labelled[1]


@command.command()
@_labelled_input
@click.option("--relevant-sentences", multiple=True, type=_FILE, help="A text file, one sentence a line.")
@click.option("--other-sentences", multiple=True, type=_FILE, help="A text file, one sentence a line.")
@click.option("--keyword", "-k", "keywords", multiple=True, help="A word or phrase, in place of examples.")
@click.option("--out", "-o", required=True, type=_TOPIC, help="The topic file to write.")
def train(keywords: tuple[str, ...], out: Path, **given: Any) -> None:
    """Make a topic from labelled articles, or from keywords.

    Articles are JSON Lines, JSON, CSV or saved feeds. --relevant, --other and --keyword can be repeated.
    """
    from newsift.relevance import Topic

    sentences: dict[str, Any] = {
        side: _lines(given[side]) for side in ("relevant_sentences", "other_sentences")
    }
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
@click.argument("path", metavar="TOPIC", type=_TOPIC)
@click.argument("files", nargs=-1, required=True, type=_FILE)
@_split
@click.option("--out", "-o", type=_TOPIC, help="Where to write the new version.  [default: TOPIC]")
def learn(path: Path, files: tuple[str, ...], split: str | None, out: Path | None) -> None:
    """Grow TOPIC's lexicons from the unlabelled articles in FILES.

    Running workers pick up the new version. An update that does worse on the topic's kept examples is
    refused: nothing is written, and the exit status is 1.
    """
    from newsift.relevance import Topic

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
@click.argument("path", metavar="TOPIC", type=_TOPIC)
@click.argument("files", nargs=-1, required=True, type=_FILE)
@_split
def score(path: Path, files: tuple[str, ...], split: str | None) -> None:
    """Print how relevant each article in FILES is to TOPIC."""
    import msgspec

    from newsift.filter.novelty_filter import in_batches
    from newsift.relevance import Topic
    from newsift.relevance.gate import untrained
    from newsift.text.analysis import Analysis

    topic, width = Topic.load(path), columns(sys.stdout)
    if sys.stdout.isatty():
        click.secho("Level  Score  Article, and the words that decided", bold=True)
    for articles in in_batches(_read(files, split), _BATCH_SIZE):
        analyses = [Analysis(article) for article in articles]
        for article, analysis, found in zip(articles, analyses, topic.score(analyses), strict=True):
            note = None if topic.covers(analysis.language) else untrained(analysis)
            if sys.stdout.isatty():
                label, title = f"{found.level:<7}{found.score:<7.2f}", article.title or article.text[:80]
                click.echo(hanging(label, title, width, bold=found.relevant))
                if why := note or ", ".join(found.words):
                    click.echo(hanging(" " * len(label), why, width, dim=True))
            else:
                line = {"id": article.id, "title": article.title, **msgspec.to_builtins(found), "note": note}
                sys.stdout.buffer.write(msgspec.json.encode(line) + b"\n")


@command.command()
@click.argument("path", metavar="TOPIC", type=_TOPIC)
@_labelled_input
def evaluate(path: Path, **given: Any) -> None:
    """Measure TOPIC on labelled articles that it was not trained on."""
    from newsift.relevance import Topic
    from newsift.training.topics import evaluate_topic

    report = evaluate_topic(Topic.load(path), *_examples(given))
    if not sys.stdout.isatty():
        click.echo(json.dumps(report))
        return
    click.echo(f"{report['articles']:,} articles, {report['relevant']:,} relevant")
    click.echo("min_level  precision  recall      F")
    for level, row in report["levels"].items():
        click.echo(f"{level:9}  {row['precision']:9.3f}  {row['recall']:6.3f}  {row['f']:5.3f}")


def _lines(files: Iterable[str]) -> list[str]:
    lines: list[str] = []
    for name in files:
        try:
            with click.open_file(name, encoding="utf-8-sig") as file:
                lines += [line for line in file if line.strip()]
        except UnicodeDecodeError as error:
            raise click.ClickException(f"{plain(name)}: it is not UTF-8 text") from error
    return lines


def _say_words(heading: str, words: Iterable[str]) -> None:
    if listed := list(words):
        say(f"{heading} ({len(listed):,}): {', '.join(listed[:_WORDS_SHOWN])}")
