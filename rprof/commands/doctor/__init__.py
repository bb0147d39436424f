import click

from rprof.command import SETTING_UP, Command
from rprof.options import FILE


class Doctor(Command):
    """Check that R and lme4 work, and say how to mend them if not.

    It says which R and which lme4 are in use, and why.

    \b
      rprof doctor
      rprof doctor --report doctor.txt
    """

    name = "doctor"
    heading = SETTING_UP
    extras = (
        click.Option(
            ["--report"],
            type=FILE,
            help="Also describe this installation in a .txt file, to send with a problem.",
        ),
    )
    only_reads = uses_r = True
    of_a_port = False
    python = ("doctor",)


COMMANDS = [Doctor()]
