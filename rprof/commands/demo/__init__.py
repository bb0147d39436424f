from rprof.command import WHOLE_JOB, Command
from rprof.commands.simulate import practice_options


class Demo(Command):
    """Show a simulated port's year: adoption, a roster, a review and an alarm.

    \b
      rprof demo
    """

    name = "demo"
    heading = WHOLE_JOB
    extras = practice_options("adelaide")
    folder = "rprof-demo"
    makes_folder = uses_r = draws = True
    of_a_port = False  # it writes rprof.toml before anything may read it


COMMANDS = [Demo()]
