"""Options and console habits that the commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from rprof.project import files
from rprof.settings.file import KINDS
from rprof.settings.reading import ReadingSettings, reading_as

CHOICES = {
    n: a.choices
    for k in (KINDS | {"-": ReadingSettings}).values()
    for n, a in k.about().items()
    if a.choices
}
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
FILE = click.Path(path_type=Path)
INPUTS = {
    "train-data": files.TRAIN_DATA,
    "channel-volumes": files.CHANNEL_VOLUMES,
    "test-data": files.TEST_DATA,
    "monthly-data": files.MONTHLY_DATA,
    "monthly-channels": files.MONTHLY_CHANNELS,
    "train-survey": files.TRAIN_SURVEY,
    "test-survey": files.TEST_SURVEY,
    "volumes": files.VOLUMES,
    "schedules": files.SCHEDULE,
    "airports": files.AIRPORTS,
}


class Spelled(click.Choice[str]):
    """A choice that takes hit-rate and hit_rate alike."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return str(choice).lower().replace("_", "-")


def folder_option(*, must_exist: bool = True, default: str = ".", writes: bool = True) -> Decorator:
    """A command that `writes` has the folder to itself, from its first read to its last write."""
    option = click.option(
        "-C",
        "folder",
        metavar="DIR",
        default=default,
        type=click.Path(exists=must_exist, file_okay=False, path_type=Path),
        help=f"The port's folder.  [default: {default}]",
    )

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def holding_the_folder(**options: Any) -> Any:
            from rprof.project.lock import locked

            notice = f"Waiting for another rprof command to finish in {options['folder']}..."
            with (
                locked(options["folder"], lambda: click.echo(notice, err=True)),
                reading_as(ReadingSettings.take(options)),
            ):
                return command(**options)

        return option(holding_the_folder if writes else command)

    return decorate


def choice_option(name: str, text: str) -> Decorator:
    choices = CHOICES[name]
    flag, default = (word.replace("_", "-") for word in (name, choices[0]))
    return click.option(f"--{flag}", type=Spelled(choices), help=f"{text}  [default: {default}]")


def columns_option(text: str, *flags: str) -> Decorator:
    return click.option(*flags, metavar="COLUMN", multiple=True, help=f"{text} Repeatable.")


# No option has a default here, so that one left out does not override rprof.toml.
CAPACITY_OPTIONS: tuple[Decorator, ...] = (
    click.option("--pax-per-day", type=float, help="Capacity, in passengers a day. Needs --years."),
    click.option("--screen-rate", type=float, help="Capacity, as a share of passengers: 0.1."),
    click.option("--years", type=float, help="The years that the training data covers."),
)
MODEL_OPTIONS: tuple[Decorator, ...] = (
    choice_option("metric", "What to rank cohorts by."),
    choice_option("model", "glm has fixed effects only. linked lets the survey borrow from finds."),
)
TERM_OPTIONS: tuple[Decorator, ...] = (
    click.option(
        "--legacy/--no-legacy",
        default=None,
        help="Round counts and rake as the stock R script does.",
    ),
    columns_option("Add a characteristic with a few levels, such as visa class.", "--add-fixed"),
    columns_option("Add a characteristic with many levels, as a random effect.", "--add-random"),
    columns_option("Add a characteristic that is a number, with one slope.", "--add-numeric"),
    columns_option("Leave out flt, origin, gender or age.", "--drop"),
)
FIT_OPTIONS: tuple[Decorator, ...] = (
    *TERM_OPTIONS,
    choice_option("found", "Which count of finds the metrics use."),
    choice_option("other_channel", "How to count the channel named Other."),
    click.option("--port", help="The airport, if the channel volumes cover several."),
    choice_option("optimizer", "With lme4, R does the whole search, which is far slower."),
)
WINDOW_OPTIONS: tuple[Decorator, ...] = (
    click.option("--port", multiple=True, help="The airport. Repeatable."),
    click.option(
        "--all-ports", is_flag=True, default=None, help="Every port, each in its own folder."
    ),
    click.option("--train", metavar="FIRST:LAST", help="The training months: 2015-07:2018-06."),
    click.option("--test", metavar="FIRST:LAST", help="The test months, if any."),
)
date_order_option = click.option(
    "--date-order",
    type=Spelled(CHOICES["date_order"]),
    help="How to read a date such as 01/02/2016, where nothing in the file shows.",
)
quiet_option = click.option("-q", "--quiet", is_flag=True, help="Show no progress.")


model_option = click.option(
    "--profile",
    type=click.Path(exists=True, path_type=Path),
    help="Another model to use: a folder, a profile.json or an .Rdata.",
)
POLICY_OPTIONS: tuple[Decorator, ...] = (
    choice_option("unseen", "How to treat an unseen flight or citizenship."),
    click.option(
        "--averse-sd", type=float, help="Standard deviations that averse adds.  [default: 1]"
    ),
)


def stacked(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


settings_options = stacked(*CAPACITY_OPTIONS, *MODEL_OPTIONS, *FIT_OPTIONS)


def input_options(*names: str) -> Decorator:
    return stacked(
        *(click.option(f"--{x}", type=FILE, help=f"Read this, not {INPUTS[x]}.") for x in names)
    )


def given_inputs(options: dict[str, Any]) -> dict[Path, Path | None]:
    """Takes the `input_options` out of `options`: for each usual file, any named in its place."""
    keys = {name.replace("-", "_"): usual for name, usual in INPUTS.items()}
    return {usual: options.pop(key) for key, usual in keys.items() if key in options}


def start_r() -> None:
    """R starts while Python imports and reads."""
    from rprof.models.rbridge import session

    session.current()


def pairs(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if wrong := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{wrong[0]!r} is not of the form {option.metavar}.")
    return dict(value.split("=", 1) for value in values)


def progress_printer(quiet: bool) -> Callable[[str], None]:
    """Progress goes to standard error, so that a piped summary stays clean."""
    return lambda stage: None if quiet else click.echo(f"{stage}...", err=True)
