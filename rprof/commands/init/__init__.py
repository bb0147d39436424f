from rprof.command import WHOLE_JOB, Command


class Init(Command):
    """Write a commented rprof.toml to start from.

    \b
      rprof init -C SYD
    """

    name = "init"
    heading = WHOLE_JOB
    makes_folder = True
    recorded = False
    of_a_port = False


COMMANDS = [Init()]
