"""The commands that apply a profile's own threshold: score, explain and rules."""

from pathlib import Path
from typing import Any, NamedTuple

import click

from rprof.cli.options import (
    CAPACITY_OPTIONS,
    FILE,
    POLICY_OPTIONS,
    folder_option,
    model_option,
    pairs,
    progress_printer,
    quiet_option,
    stacked,
)
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.periods import folder_settings, section_settings
from rprof.project.saved_model import load_model
from rprof.settings.generate import CAPACITY, Settings
from rprof.settings.planning import Policy

profile_options = stacked(model_option, *POLICY_OPTIONS, *CAPACITY_OPTIONS)
THRESHOLD_NOTE = "The capacity options are for a model made in R, which may hold no threshold."


class Loaded(NamedTuple):
    profile: Profile
    policy: Policy
    settings: Settings


def applied(folder: Path, options: dict[str, Any]) -> Loaded:
    policy, model = section_settings(folder, Policy, options), options.pop("profile") or folder
    settings = folder_settings(folder, options)
    given = any(options[name] is not None for name in CAPACITY)
    return Loaded(load_model(model, settings, override=given), policy, settings)


@click.command(epilog=THRESHOLD_NOTE)
@click.argument("passengers", type=FILE)
@click.option(
    "-o", "--output", type=FILE, help="The CSV to write.  [default: output_data/scores.csv]"
)
@folder_option(writes=False)
@profile_options
@quiet_option
def score(passengers: Path, output: Path | None, folder: Path, quiet: bool, **options: Any) -> None:
    """Add risk, screen and unseen to a table of passengers or cohorts.

    \b
      rprof score arrivals.csv --output scored.csv --unseen averse
    """
    output = output or folder / files.OUTPUTS / "scores.csv"
    if output.suffix.lower() != ".csv" or output.resolve() == passengers.resolve():
        raise click.BadParameter(
            "it must be a .csv file, and not the input.", param_hint="--output"
        )
    profile, policy, _ = applied(folder, options)
    progress_printer(quiet)(f"Scoring {passengers}")
    from rprof.commands.cutoff.summary import summarise_scores
    from rprof.commands.score.job import score_file

    click.echo(summarise_scores(score_file(profile, passengers, output, policy)))
    click.echo(f"The scores are in {output}")


@click.command(epilog=THRESHOLD_NOTE)
@click.option("--flt", "--flight", "flt", help="The flight.")
@click.option("--origin", "--citizenship", "origin", help="The citizenship.")
@click.option("--gender", help="F, M, or another code.")
@click.option("--age", help="In years.")
@click.option(
    "--set",
    "others",
    metavar="NAME=VALUE",
    multiple=True,
    callback=pairs,
    help="An added characteristic. Repeatable.",
)
@folder_option(writes=False)
@profile_options
def explain(folder: Path, others: dict[str, str], **options: Any) -> None:
    """Show why one passenger is or is not screened.

    \b
      rprof explain --flt QF8 --origin NZL --gender F --age 34
    """
    usual = {name: options.pop(name) for name in ("flt", "origin", "gender", "age")}
    passenger = {name: value for name, value in usual.items() if value is not None} | others
    profile, policy, _ = applied(folder, options)
    from rprof.commands.explain.explanation import explain_passenger

    click.echo(explain_passenger(profile, passenger, policy).summary())


@click.command(epilog=THRESHOLD_NOTE)
@click.option(
    "--compare",
    type=click.Path(exists=True, path_type=Path),
    help="An earlier profile: its folder, profile.json or .Rdata.",
)
@folder_option()
@profile_options
@quiet_option
def rules(folder: Path, compare: Path | None, quiet: bool, **options: Any) -> None:
    """Write the static list of who to screen, for an alert system.

    \b
      rprof rules
      rprof rules --compare ../last-year
    """
    profile, policy, settings = applied(folder, options)
    old = load_model(compare, settings) if compare else None
    progress_printer(quiet)("Listing the rules")
    from rprof.commands.cutoff.summary import summarise_changes
    from rprof.commands.rules.job import write_rules

    made, changes = write_rules(folder, profile, old, settings, policy)
    click.echo(f"The list, of {len(made.rules):,} rows, is in {folder / files.RULES}")
    click.echo("In it, (unseen) stands for any level that screening_levels.csv does not list.")
    if changes:
        click.echo(
            f"\n{summarise_changes(changes)}\nAll of them are in {folder / files.RULE_CHANGES}"
        )
