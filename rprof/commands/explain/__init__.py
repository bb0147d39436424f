import click

from rprof.command import APPLYING, Command
from rprof.options import CAPACITY_NOTE, CAPACITY_OPTIONS, pairs


class Explain(Command):
    """Show why one passenger is or is not screened.

    \b
      rprof explain --flt QF8 --origin NZL --gender F --age 34
    """

    name = "explain"
    heading = APPLYING
    section = "score"
    extras = (
        click.Option(["--flt", "--flight", "flt"], help="The flight."),
        click.Option(["--origin", "--citizenship", "origin"], help="The citizenship."),
        click.Option(["--gender"], help="F, M, or another code."),
        click.Option(["--age"], help="In years."),
        click.Option(["--date"], help="Of the arrival, for a roster's plan: 2019-08-15."),
        click.Option(["--weekday"], help="In place of the date."),
        click.Option(["--time"], help="As scheduled, if the flight lands twice that day: 06:05."),
        click.Option(
            ["--set", "others"],
            metavar="NAME=VALUE",
            multiple=True,
            callback=pairs,
            help="An added characteristic. Repeatable.",
        ),
        *CAPACITY_OPTIONS,
    )
    epilog = CAPACITY_NOTE
    applies_profile = only_reads = True
    python = ("explain",)


COMMANDS = [Explain()]
