import click


@click.command("feeds")
def command() -> None:
    """Not built yet."""
    raise click.ClickException("not built yet")
