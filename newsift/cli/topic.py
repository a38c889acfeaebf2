import click


@click.command("topic")
def command() -> None:
    """Not built yet."""
    raise click.ClickException("not built yet")
