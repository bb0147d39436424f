from pathlib import Path

import click

from rprof.cli.options import Decorator, folder_option, progress_printer, quiet_option, start_r
from rprof.cli.run import run_and_tell
from rprof.commands.prepare.settings import EXTRACTS
from rprof.project import files
from rprof.synthetic.sizes import SIZES, YEARS

seed_option = click.option(
    "--seed", default=1, show_default=True, help="The same seed gives the same port."
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace existing input files.")


def size_option(default: str, *more: str) -> Decorator:
    sizes = click.Choice([*SIZES, *more], case_sensitive=False)
    return click.option(
        "--size", type=sizes, default=default, show_default=True, help="How large a port."
    )


@click.command()
@folder_option(must_exist=False)
@size_option("small", "national")
@seed_option
@click.option("--visa", is_flag=True, help="Add a visa column, to try --add-fixed on.")
@click.option(
    "--raw", is_flag=True, help="Write raw extracts for several ports, to try prepare on."
)
@overwrite_option
@quiet_option
def simulate(
    folder: Path, size: str, seed: int, visa: bool, raw: bool, overwrite: bool, quiet: bool
) -> None:
    """Write three years of a simulated port, with its true rates.

    \b
      rprof simulate -C practice --size sydney --seed 7
      rprof simulate -C practice --raw
    """
    progress_printer(quiet)("Simulating")
    if raw or size == "national":
        _write_extracts(folder, size, seed, visa=visa, overwrite=overwrite)
    else:
        _write_port(folder, size, seed, visa=visa, overwrite=overwrite)


@click.command()
@folder_option(must_exist=False, default="rprof-demo")
@size_option("adelaide")
@seed_option
@overwrite_option
@quiet_option
def demo(folder: Path, size: str, seed: int, overwrite: bool, quiet: bool) -> None:
    """Show every step on a simulated port, from raw extracts to report.html.

    \b
      rprof demo
    """
    start_r()
    progress_printer(quiet)("Simulating four years of a port")
    from rprof.commands.demo.job import write_demo

    write_demo(folder, size, seed, overwrite=overwrite)
    remark = "\nAll of this is simulated. The codes stand for no real flight or country."
    run_and_tell(folder, {}, quiet, force=overwrite, remark=remark)


def _write_extracts(folder: Path, size: str, seed: int, *, visa: bool, overwrite: bool) -> None:
    from rprof.commands.simulate.job import extract_tables, write_simulated
    from rprof.synthetic.extracts import simulate_extracts

    extracts = simulate_extracts(size, seed=seed, visa=visa)
    write_simulated(extract_tables(extracts), folder, overwrite=overwrite)
    sizes = ", ".join(f"{len(getattr(extracts, name)):,} rows of {name}" for name in EXTRACTS)
    click.echo(f"Simulated {sizes}.")
    windows = "--train 2015-07:2018-06 --test 2018-07:2019-06"
    click.echo(f"Next: rprof prepare -C {folder} --port SYD {windows}")


def _write_port(folder: Path, size: str, seed: int, *, visa: bool, overwrite: bool) -> None:
    from rprof.commands.simulate.job import write_port
    from rprof.synthetic.port import simulate

    port = simulate(size, seed=seed, visa=visa)
    write_port(port, folder, overwrite=overwrite)
    data = port.train_data
    click.echo(
        f"Simulated {YEARS} years in {(folder / files.TRAIN_DATA).parent}: "
        f"{data['total'].sum():,} passengers, {len(data):,} cohorts, "
        f"{data['szrscrn'].sum():,} finds, {data['svy'].sum():,} surveys."
    )
