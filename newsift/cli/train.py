import click


@click.command("train")
def command() -> None:
    """Not built yet."""
    raise click.ClickException("not built yet")
