"""`newsift doctor`: does every part work on this machine?"""

from typing import Any

import click

from newsift.cli.demo import SAMPLES
from newsift.cli.options import settings_from, shared_options
from newsift.cli.terminal import plain


@click.command("doctor")
@shared_options
def command(**shared: Any) -> None:
    """Check that every part works on this machine.

    With a GPU, each part's results are compared with the CPU's. Exits with 1 if any part fails.
    It uses your model, and leaves your state folder alone.
    """
    from newsift.checkup import check_up
    from newsift.feeds.files import read_articles

    articles = [article for path in sorted(SAMPLES.glob("*.xml")) for article in read_articles(path)]
    articles.sort(key=lambda article: str(article.published))
    failed = False
    for part, works, detail in check_up(settings_from(shared), articles):
        click.echo(f"{'ok' if works else 'FAILED':8}{part:18}{plain(detail)}")
        failed |= not works
    if failed:
        raise SystemExit(1)
