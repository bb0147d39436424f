"""The command line. Commands parse, call and print; they import the heavy work only when run."""

import gc
import signal
import sys
from typing import Any

import click

from rprof import __version__
from rprof.cli.alerts import alerts
from rprof.cli.apply import explain, rules, score
from rprof.cli.cutoff import cutoff
from rprof.cli.evaluate import audit, compare, study
from rprof.cli.generate import generate
from rprof.cli.infestation import infestation
from rprof.cli.parity import parity
from rprof.cli.prepare import prepare
from rprof.cli.run import report, run
from rprof.cli.setup import completion, doctor, init, r_scripts
from rprof.cli.simulate import demo, simulate
from rprof.errors import RprofError

GROUPS = {
    "The whole job": (demo, init, run, report),
    "Step by step": (prepare, generate, cutoff, compare, alerts),
    "Applying a profile": (score, explain, rules),
    "More evidence": (audit, study, infestation),
    "R, and setting up": (parity, r_scripts, doctor, simulate, completion),
}


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{x.name:<11}", x.get_short_help_str(200)) for x in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RprofError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("Out of memory. The outputs are unchanged.") from None
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(128 + signal.SIGINT)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="rprof")
@click.option("-C", "folder", metavar="DIR", help="Work in DIR. Also allowed after the command.")
@click.pass_context
def cli(ctx: click.Context, folder: str | None) -> None:
    """Biosecurity risk profiles for arriving air passengers.

    To see it work on simulated data, run: rprof demo
    """
    if folder is not None:
        ctx.default_map = {name: {"folder": folder} for name in cli.commands}


for commands in GROUPS.values():
    for command in commands:
        cli.add_command(command)


def main() -> None:
    # Unwind on a scheduler's stop signal too, so that half-written files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # Imports make most of the objects, and they never become garbage.
    gc.set_threshold(500_000)
    # Array work hands the interpreter to the drawing thread often, and must get it back soon.
    sys.setswitchinterval(0.0002)
    try:
        cli(prog_name="rprof")
    finally:
        gc.freeze()  # or exiting takes a third of a second
