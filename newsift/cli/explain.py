import click


@click.command("explain")
def command() -> None:
    """Not built yet."""
    raise click.ClickException("not built yet")
