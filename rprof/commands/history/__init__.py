import click

from rprof.command import APPROVING, Command


class History(Command):
    """List the adopted profiles: which was in force when, and who approved it.

    \b
      rprof history
      rprof history --verify
    """

    name = "history"
    heading = APPROVING
    extras = (
        click.Option(
            ["--verify"],
            is_flag=True,
            help="Exit with 1 if a version or the log was altered or lost.",
        ),
    )
    only_reads = True
    python = ("history",)


COMMANDS = [History()]
