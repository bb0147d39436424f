from rprof.command import SETTING_UP, Command


class RScripts(Command):
    """Copy the four standalone R scripts into a folder.

    They are reconstructions from the report, for rprof parity and for work in plain R.

    \b
      rprof r-scripts -C SYD
    """

    name = "r-scripts"
    heading = SETTING_UP
    makes_folder = True
    recorded = False
    of_a_port = False


COMMANDS = [RScripts()]
