import click


@click.command("evaluate")
def command() -> None:
    """Not built yet."""
    raise click.ClickException("not built yet")
