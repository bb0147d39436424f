import click
@click.command()
def parity(): pass
