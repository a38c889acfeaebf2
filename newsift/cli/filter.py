import click


@click.command("filter")
def command() -> None:
    """Not built yet."""
    raise click.ClickException("not built yet")
