import click

from rprof.command import APPLYING, Command
from rprof.options import CAPACITY_NOTE, CAPACITY_OPTIONS, FILE
from rprof.settings.reading import ReadingSettings


class Score(Command):
    """Add the risk, the decision and its grounds to a table of passengers or cohorts.

    \b
      rprof score arrivals.csv --output scored.csv --unseen averse
      rprof score arrivals.csv --as-of 2019-08-15
    """

    name = "score"
    heading = APPLYING
    settings = (ReadingSettings,)
    section = "score"
    extras = (
        click.Argument(["passengers"], type=FILE),
        click.Option(
            ["-o", "--output"],
            type=FILE,
            help="The CSV to write.  [default: output_data/scores.csv]",
        ),
        *CAPACITY_OPTIONS,
    )
    epilog = CAPACITY_NOTE
    applies_profile = only_reads = True
    python = ("score",)


COMMANDS = [Score()]
