import click

from rprof.command import SETTING_UP, Command


class RScripts(Command):
    """Copy rprof.R and the four standalone R scripts into a folder.

    After source("rprof.R"), R can call rprof. The four are reconstructions from the report, for
    rprof parity and for work in plain R.

    \b
      rprof r-scripts -C SYD
    """

    name = "r-scripts"
    heading = SETTING_UP
    extras = (click.Option(["--caller-only"], is_flag=True, help="Copy only rprof.R."),)
    makes_folder = True
    recorded = False
    of_a_port = False


COMMANDS = [RScripts()]
