"""Write docs/commands.md from the registry: python3 run.py python docs/make_reference.py"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from rprof.command import HEADINGS, Command
from rprof.registry import COMMANDS
from rprof.settings.reading import ReadingSettings

PAGE = Path(__file__).with_name("commands.md")
OPENING = """\
# Commands, options and settings

<!-- Written by make_reference.py, from the commands' own help. Edit those, and run it again. -->

Each command's own options are under it, and [those that several share](#shared-options) follow.
Only an option marked … may be repeated. `rprof COMMAND --help` gives them together, with examples.

A command works in the current folder, or in `-C DIR`, but files that you name are found from the
current one. Results go to standard output, and progress and errors to standard error. `-q` or
`--quiet` stops the progress. The exit code is 0 for success, 1 for an error, 2 for a wrong option,
3 for `alerts --exit-code` on retrain, and 130 for Ctrl-C."""
SETTINGS = """\
A setting in [`rprof.toml`](files.md#rproftoml) means what its option does, with `_` for `-`.
Those for reading files, such as `date_order`, can also go in a command's section.
"""


def codes(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def value_of(parameter: click.Parameter) -> str:
    """What to type for it, unless that is only a number or some text."""
    if isinstance(parameter.type, click.Choice):
        return "|".join(x.replace("_", "-") for x in parameter.type.choices)
    if isinstance(parameter, click.Argument):
        return parameter.human_readable_name
    return parameter.metavar or ""


def options(command: Command) -> Iterator[str]:
    for option in command.parameters():
        if isinstance(option, click.Option):
            flags = "/".join([*option.opts, *option.secondary_opts])
            usage = f"{flags} {value_of(option)}".strip() + "…" * option.multiple
            text = (option.help or "").replace(" Repeatable.", "")
            text = re.sub(r"\s+\[default: (.*)\]", r" Default: \1.", text)
            text += f" Default: {option.default}." if option.show_default else ""
            yield f"  - `{usage}` {text}"


def summary(command: Command) -> str:
    arguments = [value_of(x) for x in command.parameters() if isinstance(x, click.Argument)]
    usage = " ".join([command.name, *arguments])
    return f"- **`{usage}`** {(command.__doc__ or '').splitlines()[0]}"


def settings() -> Iterator[str]:
    yield from (SETTINGS, "| Section | Settings |", "|---|---|")
    for section, names in COMMANDS.known_settings.items():
        own = [x for x in names if not section or x not in ReadingSettings.names()]
        yield f"| {f'`[{section}]`' if section else 'The top'} | {codes(own)} |"
    for kind in dict.fromkeys(kind for command in COMMANDS for kind in command.settings):
        for name, about in kind.about().items():
            if about.flags is not None and not about.flags:
                yield f"\n`{name}` has no option. {about.help}"


def lines() -> Iterator[str]:
    takers = defaultdict(list)
    for command in COMMANDS:
        for option in options(command):
            takers[option].append(command.name)
    groups = defaultdict(list)
    for option, names in takers.items():
        groups[tuple(names)].append(option)

    yield OPENING
    for heading in HEADINGS:
        yield f"\n## {heading}\n"
        for command in COMMANDS:
            first = next(x for x in COMMANDS if x.name == command.name.split()[0])
            if first.heading == heading:
                yield from (summary(command), *groups.pop((command.name,), ()))
    yield "\n## Shared options\n"
    for sharers, shared in groups.items():
        yield from (f"- **{codes(sharers)}**", *shared)
    yield "\n## Settings\n"
    yield from settings()


def reference() -> str:
    return "\n".join(lines()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
