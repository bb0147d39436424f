"""The command line, derived from the registry. It parses, runs a job, and prints."""

import gc
import os
import signal
import sys
from collections import Counter
from contextlib import nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

from rprof import __version__
from rprof.command import HEADINGS, Command, Job
from rprof.errors import RprofError
from rprof.figures import artist
from rprof.pathway import following
from rprof.registry import COMMANDS, open_project


class Leaf(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click would keep the last of a repeated option without a word."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                ctx.fail(f"{option.opts[0]} is given {times} times, but takes one value.")
        return super().parse_args(ctx, args)


class Root(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading in HEADINGS:
            names = [command.name for command in COMMANDS if command.heading == heading]
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{x:<11}", self.commands[x].get_short_help_str(200)) for x in names]
                )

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


def _parameters(command: Command) -> list[click.Parameter]:
    found = command.parameters()
    if command.folder:
        place = click.Path(exists=not command.makes_folder, file_okay=False, path_type=Path)
        text = f"The port's folder.  [default: {command.folder}]"
        details: dict[str, Any] = {"type": place, "default": command.folder, "help": text}
        found.insert(0, click.Option(["-C", "folder"], metavar="DIR", **details))
    if not command.is_group:
        found.append(click.Option(["-q", "--quiet"], is_flag=True, help="Show no progress."))
    return found


def _run(command: Command, quiet: bool, folder: Path = Path(), **options: Any) -> None:
    def progress(stage: str) -> None:
        # On standard error, so that a piped summary stays clean.
        if not quiet:
            click.echo(f"{stage}...", err=True)

    job = Job(command, open_project(folder), options, progress)
    own_process = click.get_current_context().obj == "own process"
    with artist.in_another_process() if own_process else nullcontext():
        result = job.execute()
    with following(job.words):
        told = command.work.tell(job, result)
        for text in chain(islice(told, 1), job.heading(), told):  # the answer comes first
            click.echo(text)


def _pass_folder_on(folder: Path | str | None) -> None:
    context = click.get_current_context()
    if folder is not None and isinstance(context.command, click.Group):
        context.default_map = {name: {"folder": folder} for name in context.command.commands}


def _build() -> click.Group:
    root = Root(
        "rprof",
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=_pass_folder_on,
        params=[
            click.Option(
                ["-C", "folder"], metavar="DIR", help="Work in DIR. Also allowed after the command."
            )
        ],
        help="Biosecurity risk profiles for arriving air passengers.\n\n"
        "To see it work on simulated data, run: rprof demo",
    )
    groups: dict[str, click.Group] = {
        "": click.version_option(__version__, prog_name="rprof")(root)
    }
    for command in COMMANDS:
        within, _, name = command.name.rpartition(" ")
        details: dict[str, Any] = {"params": _parameters(command), "help": command.__doc__}
        if command.is_group:
            groups[name] = click.Group(name, callback=_pass_folder_on, **details)
            root.add_command(groups[name])
        else:
            leaf = Leaf(name, callback=partial(_run, command), epilog=command.epilog, **details)
            groups[within].add_command(leaf)
    return root


cli = _build()


def main() -> None:
    # Unwind on a scheduler's stop signal too, so that half-written files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # Imports make most of the objects, and they never become garbage. Searching them as they
    # load, and again at exit, would take a third of a small command's time.
    gc.set_threshold(500_000)
    # The matrices are small, and idle BLAS threads spin on the cores that R and the figures need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        cli(prog_name="rprof", obj="own process")
    finally:
        gc.freeze()
