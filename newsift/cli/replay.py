import click


@click.command("replay")
def command() -> None:
    """Not built yet."""
    raise click.ClickException("not built yet")
