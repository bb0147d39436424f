from pathlib import Path

import click

from rprof.cli.generate import run_and_report
from rprof.cli.options import Decorator, folder_option, quiet_option
from rprof.settings import Settings
from rprof.synthetic.sizes import SIZES, YEARS
from rprof.workflows import folder as files

seed_option = click.option(
    "--seed", default=1, show_default=True, help="The same seed gives the same port."
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace existing input files.")


def size_option(default: str) -> Decorator:
    sizes = click.Choice(list(SIZES), case_sensitive=False)
    return click.option("--size", type=sizes, default=default, show_default=True)


@click.command()
@folder_option(must_exist=False)
@size_option("small")
@seed_option
@click.option("--visa", is_flag=True, help="Add a visa column, to try --add-fixed on.")
@overwrite_option
def simulate(folder: Path, size: str, seed: int, visa: bool, overwrite: bool) -> None:
    """Write three years of a simulated port, with its true rates.

    \b
      rprof simulate -C practice --size sydney --seed 7
    """
    _write_port(folder, size, seed, visa=visa, overwrite=overwrite)


@click.command()
@folder_option(must_exist=False, default="rprof-demo")
@size_option("adelaide")
@seed_option
@overwrite_option
@quiet_option
def demo(folder: Path, size: str, seed: int, overwrite: bool, quiet: bool) -> None:
    """Simulate a port and build its profiles, screening 10%."""
    from rprof.rbridge import session

    session.current()  # R starts while the port is drawn
    _write_port(folder, size, seed, visa=False, overwrite=overwrite)
    run_and_report(folder, Settings(screen_rate=0.1, years=YEARS), quiet)
    click.echo("All of this is simulated. The codes stand for no real flight or country.")


def _write_port(folder: Path, size: str, seed: int, *, visa: bool, overwrite: bool) -> None:
    from rprof.synthetic.port import simulate
    from rprof.workflows.simulate import write_port

    port = simulate(size, seed=seed, visa=visa)
    write_port(port, folder, overwrite=overwrite)
    data = port.train_data
    click.echo(
        f"Simulated {YEARS} years in {(folder / files.TRAIN_DATA).parent}: "
        f"{data['total'].sum():,} passengers, {len(data):,} cohorts, "
        f"{data['szrscrn'].sum():,} finds, {data['svy'].sum():,} surveys."
    )
