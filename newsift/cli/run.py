import click


@click.command("run")
def command() -> None:
    """Not built yet."""
    raise click.ClickException("not built yet")
