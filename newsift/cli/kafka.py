import click


@click.command("kafka")
def command() -> None:
    """Not built yet."""
    raise click.ClickException("not built yet")
