import click

from rprof.command import APPROVING, Command


class Dismiss(Command):
    """End a standing retrain alarm, with a reason, and keep the profile in force.

    Name the flights or citizenships, or port. If you name none, it dismisses every alarm. Each is
    then judged on later months alone.

    \b
      rprof dismiss QF8 --by "A. Analyst" --reason "One tour group, in March"
    """

    name = "dismiss"
    heading = APPROVING
    extras = (
        click.Argument(["levels"], nargs=-1),
        click.Option(["--by"], metavar="NAME", required=True, help="Who dismisses it."),
        click.Option(["--reason"], metavar="TEXT", required=True, help="Why."),
    )
    draws = True
    python = ("dismiss",)


COMMANDS = [Dismiss()]
