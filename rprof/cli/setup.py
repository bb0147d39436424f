"""Getting started: init, doctor and completion."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, cast

import click

from rprof.cli.options import CHOICES, folder_option
from rprof.commands.prepare.settings import EXTRACTS
from rprof.errors import OutputError
from rprof.project import files
from rprof.settings.checked import Checked
from rprof.settings.file import FORMAT_VERSION, SECTION_OF
from rprof.settings.generate import Settings

HEADING = f"""\
# rprof's settings for this folder. To use one, remove the # before it. Options override them.
# Each shows its default, or an example where it has none. Start with a capacity.
format_version = {FORMAT_VERSION}
"""
# What to show for a setting with no default.
EXAMPLES: dict[str, Any] = {
    "pax_per_day": 2250,
    "screen_rate": 0.1,
    "years": 3,
    "port": "SYD",
    "train": "2015-07:2018-06",
    "test": "2018-07:2019-06",
    "first_window": "2015-07:2016-06",
    "date_order": "dmy",
    "capacity_per_hour": 300,
    "capture": 0.62,
    "models": ["linked", "survey", "historical"],
    "other_port": ["../MEL"],
    "experiments": ["survey-size", "ageing", "uncertainty"],
    "replicates": 50,
    "cores": 2,
    "sample_size": 600,
    "min_sampled": 20,
    "max_sampled": 1000,
    "min_consignments": 30,
    **dict.fromkeys(("add_fixed", "with_fixed"), ("visa",)),
    **dict.fromkeys(("add_random", "with_random"), ("agent",)),
    **dict.fromkeys(("add_numeric", "with_numeric"), ("trips",)),
    **dict.fromkeys(("drop", "without"), ("gender",)),
    "scores": ["my_score"],
    **{name: [f"raw_data/{name}*.csv"] for name in EXTRACTS},
}
WITHOUT_OPTION = {"experiments": "The experiments that rprof run includes."}
COMMAND_OF = {"score": ("score",), "infestation": ("infestation", "estimate")}


@click.command()
@folder_option(must_exist=False)
def init(folder: Path) -> None:
    """Write a commented rprof.toml to start from.

    \b
      rprof init -C SYD
    """
    from rprof.project.staging import staged

    if (path := folder / files.SETTINGS).exists():
        raise OutputError(
            f"{path} already exists. To see a fresh one, run rprof init -C in another folder."
        )
    commands = click.get_current_context().find_root().command
    blocks = [HEADING, *_commented(Settings, _command(commands, ("generate",)))]
    for kind, section in SECTION_OF.items():
        command = _command(commands, COMMAND_OF.get(section, (section,)))
        blocks += [f"\n[{section}]\n", *_commented(kind, command)]
    with staged(folder) as staging:
        staging.path(files.SETTINGS).write_text("\n".join(blocks), encoding="utf-8")
    click.echo(f"Wrote {path}. Set a capacity in it, then run: rprof run -C {folder}")


def _command(command: click.Command, names: tuple[str, ...]) -> click.Command:
    for name in names:
        command = cast(click.Group, command).commands[name]
    return command


def _commented(kind: type[Checked], command: click.Command) -> Iterator[str]:
    """Each setting, in the words of its option's help."""
    helps = WITHOUT_OPTION | {
        x.name: x.help or "" for x in command.params if isinstance(x, click.Option)
    }
    for field in fields(kind):
        text = re.sub(r" Repeatable\.| *\[default.*", "", helps[field.name])
        text += f" One of: {', '.join(CHOICES[field.name])}." if field.name in CHOICES else ""
        value = (
            EXAMPLES.get(field.name, field.name) if field.default in (None, ()) else field.default
        )
        comment = textwrap.fill(text, 96, initial_indent="## ", subsequent_indent="## ")
        yield f"{comment}\n# {field.name} = {json.dumps(value)}\n"


@click.command()
def doctor() -> None:
    """Check that R and lme4 work, and say how to mend them if not.

    \b
      rprof doctor
    """
    from rprof.commands.doctor.job import doctor as diagnose

    click.echo("Starting R, and fitting a small model...", err=True)
    diagnosis = diagnose()
    for check in diagnosis.passed:
        click.echo(f"ok  {check}")
    if not diagnosis.ok:
        raise click.ClickException(f"{diagnosis.problem}\n{diagnosis.remedy}".strip())
    click.echo("rprof is ready.")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that makes Tab complete rprof's commands and options.

    Put one of these in your shell's start-up file. rprof must be on PATH.

    \b
      eval "$(rprof completion bash)"
      eval "$(rprof completion zsh)"
      rprof completion fish | source
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer
    root = click.get_current_context().find_root().command
    click.echo(completer(root, {}, "rprof", "_RPROF_COMPLETE").source())


@click.command("r-scripts")
@folder_option(must_exist=False)
def r_scripts(folder: Path) -> None:
    """Copy the four standalone R scripts into a folder.

    They are reconstructions from the report, for rprof parity and for work in plain R.

    \b
      rprof r-scripts -C SYD
    """
    from rprof.project.staging import staged

    package = Path(__file__).parent.parent
    home = next(x for x in (package / "r_scripts", package.parent / "r_scripts") if x.is_dir())
    with staged(folder) as staging:
        for script in sorted(home.glob("*.R")):
            if (old := folder / script.name).exists() and old.read_bytes() != script.read_bytes():
                raise OutputError(
                    f"{old} is another script of that name. Choose another folder with -C."
                )
            staging.path(Path(script.name)).write_bytes(script.read_bytes())
    click.echo("\n".join(str(folder / name) for name in staging.written))
