import click

from rprof.command import SETTING_UP, Command


class Completion(Command):
    """Print the script that makes Tab complete rprof's commands and options.

    Put one of these in your shell's start-up file. rprof must be on PATH.

    \b
      eval "$(rprof completion bash)"
      eval "$(rprof completion zsh)"
      rprof completion fish | source
    """

    name = "completion"
    heading = SETTING_UP
    extras = (click.Argument(["shell"], type=click.Choice(["bash", "zsh", "fish"])),)
    folder = None
    of_a_port = False


COMMANDS = [Completion()]
