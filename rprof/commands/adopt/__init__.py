import click

from rprof.command import APPROVING, Command


class Adopt(Command):
    """Put the draft in force, or go back to an earlier version.

    It shows what changes, freezes the profile in models/history/, and writes its rules.

    \b
      rprof adopt --dry-run
      rprof adopt --by "A. Analyst" --from 2019-07-01 --note "Approved on 24 June"
      rprof adopt --by "A. Analyst" --version SYD-3fa9c2d41b07
    """

    name = "adopt"
    heading = APPROVING
    section = "score"
    extras = (
        click.Option(["--by"], metavar="NAME", help="Who approves it."),
        click.Option(["--from", "start"], metavar="DATE", help="Its first day.  [default: today]"),
        click.Option(["--note"], metavar="TEXT", help="For the log."),
        click.Option(["--version"], metavar="ID", help="Adopt this earlier version again."),
        click.Option(["--dry-run"], is_flag=True, help="Show what would change, and stop."),
    )
    python = ("adopt",)


COMMANDS = [Adopt()]
