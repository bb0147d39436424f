from rprof.command import SETTING_UP, Command


class Doctor(Command):
    """Check that R and lme4 work, and say how to mend them if not.

    \b
      rprof doctor
    """

    name = "doctor"
    heading = SETTING_UP
    folder = None
    uses_r = True
    python = ("doctor",)
    of_a_port = False


COMMANDS = [Doctor()]
