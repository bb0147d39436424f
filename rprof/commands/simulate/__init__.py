import click

from rprof.command import SETTING_UP, Command
from rprof.pathway import PATHWAYS
from rprof.synthetic.sizes import SIZES


def practice_options(size: str, *more: str) -> list[click.Option]:
    sizes = click.Choice([*SIZES, *more], case_sensitive=False)
    return [
        click.Option(
            ["--size"], type=sizes, default=size, show_default=True, help="How large a port."
        ),
        click.Option(
            ["--seed"], default=1, show_default=True, help="The same seed gives the same port."
        ),
        click.Option(["--overwrite"], is_flag=True, help="Replace existing input files."),
    ]


class Simulate(Command):
    """Write three years of a simulated port, with its true rates.

    \b
      rprof simulate -C practice --size sydney --seed 7
      rprof simulate -C practice --raw
      rprof simulate -C mail --pathway mail
    """

    name = "simulate"
    heading = SETTING_UP
    extras = (
        *practice_options("small", "national"),
        click.Option(["--visa"], is_flag=True, help="Add a visa column, to try --add-fixed on."),
        click.Option(
            ["--raw"], is_flag=True, help="Write raw extracts for several ports, to try prepare on."
        ),
        click.Option(
            ["--pathway"],
            type=click.Choice(list(PATHWAYS)),
            help="mail gives raw extracts of mail.  [default: the folder's]",
        ),
    )
    makes_folder = True
    python = ("simulate", "simulate_extracts")


COMMANDS = [Simulate()]
