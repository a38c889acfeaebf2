import click


@click.command("feedback")
def command() -> None:
    """Not built yet."""
    raise click.ClickException("not built yet")
