from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from rprof.cli.options import (
    FILE,
    Decorator,
    folder_option,
    progress_printer,
    quiet_option,
    stacked,
    start_r,
)
from rprof.commands.infestation import job as workflow
from rprof.commands.infestation.settings import ExperimentSettings, InfestationSettings
from rprof.figures.artist import Artist
from rprof.project import files
from rprof.project.periods import section_settings
from rprof.project.records import Recipe

COLUMNS = {
    "pathway": "The column that names the pathway.",
    "infested": "The column of infested units found.",
    "sampled": "The column of units in each sample.",
    "result": "The column that says pass or fail.",
    "failed": "The column with 1 for a failure, or with --inspected the number that failed.",
    "inspected": "The column of consignments inspected, where a row is a total.",
}


def _repeatable(flag: str, text: str, defaults: Sequence[float]) -> Decorator:
    shown = ", ".join(f"{value:g}" for value in defaults)
    return click.option(
        flag, type=float, multiple=True, help=f"{text} Repeatable.  [default: {shown}]"
    )


def _experiment_option(name: str, text: str) -> Decorator:
    default = getattr(ExperimentSettings, name.replace("-", "_"))
    return click.option(f"--{name}", type=int, help=f"{text}  [default: {default}]")


@click.group()
@folder_option(writes=False)
@click.pass_context
def infestation(ctx: click.Context, folder: Path) -> None:
    """Estimate pathways' infestation rates from consignment inspections.

    This follows Trouvé and Robinson, who show that pass/fail results understate the rate.

    \b
      rprof infestation estimate lots.csv --pathway genus --infested k --sampled n
    """
    ctx.default_map = {name: {"folder": folder} for name in infestation.commands}


@infestation.command()
@click.argument("file", type=FILE, required=False)
@folder_option()
@stacked(*(click.option(f"--{x}", metavar="COLUMN", help=text) for x, text in COLUMNS.items()))
@click.option("--sample-size", type=int, help="The units in every sample, if no column says.")
@_repeatable("--sigma", "A spread to assume for pass/fail results.", InfestationSettings.sigma)
@click.option("--min-sampled", type=int, help="Drop samples of fewer units.")
@click.option("--max-sampled", type=int, help="Drop samples of more units.")
@click.option("--min-consignments", type=int, help="Then drop pathways with fewer consignments.")
@click.option(
    "--paper-filters/--no-paper-filters",
    default=None,
    help="Set those three as the paper does: 20, 1000 and 30.",
)
@quiet_option
def estimate(file: Path | None, folder: Path, quiet: bool, **options: Any) -> None:
    """Estimate each pathway's rate, with intervals.

    FILE is input_data/consignments.csv unless you name another. It has a row for each
    consignment, with counts or with pass/fail, or a row of totals for each pathway. A column
    that is named like its option is found without it.

    \b
      rprof infestation estimate lots.csv --pathway genus --infested k --sampled n
      rprof infestation estimate lots.csv --result outcome --sample-size 600
      rprof infestation estimate totals.csv --failed rejected --inspected lots --sigma 2
    """
    settings = section_settings(folder, InfestationSettings, options)
    start_r()
    result = workflow.estimate_folder(folder, file, settings, progress_printer(quiet))
    click.echo(f"\n{result.summary()}\n")
    click.echo(f"Every pathway is in {folder / files.INFESTATION}")
    click.echo(f"The rates are drawn in {folder / workflow.RATES_PLOT}")


@infestation.command()
@folder_option()
@_repeatable("--alpha", "A median rate, on the cloglog scale.", ExperimentSettings.alpha)
@_repeatable("--sigma", "A spread between consignments.", ExperimentSettings.sigma)
@_experiment_option("consignments", "Consignments in each pathway.")
@_experiment_option("sample-size", "Units in each sample.")
@_experiment_option("replicates", "Times to repeat each pathway.")
@_experiment_option("seed", "The same seed gives the same results.")
@quiet_option
def simulate(folder: Path, quiet: bool, **options: Any) -> None:
    """Repeat the paper's experiment, and draw its Figures 1, 3 and B1.

    \b
      rprof infestation simulate
      rprof infestation simulate --sample-size 3000 --sigma 0 --sigma 3
    """
    settings, progress = ExperimentSettings.of(options), progress_printer(quiet)
    with Artist("infestation simulate") as artist:
        from rprof.commands.infestation.experiment import run_experiment

        progress("Simulating")
        result = run_experiment(settings)
        progress("Drawing the figures")
        workflow.write_experiment(
            result, folder, artist, Recipe.of("infestation simulate", folder, [], settings)
        )
    click.echo(f"\n{result.summary()}\n")
    click.echo(f"The numbers are in {folder / workflow.SIMULATION}")
    click.echo(f"The figures are in {folder / files.PLOTS}")


@infestation.command("sample-size")
@folder_option(writes=False)
@click.option("--rate", type=float, help="The share of units infested: 0.005.")
@click.option("--sensitivity", type=float, help="The chance of finding it.  [default: 0.95]")
@click.option(
    "--sample-size",
    "--sampled",
    "sampled",
    type=int,
    multiple=True,
    help="Units in the sample. Repeatable for a pathway.",
)
@click.option("--alpha", type=float, help="A pathway's median rate, on the cloglog scale.")
@click.option("--sigma", type=float, help="Its spread between consignments.")
@click.option("--pathway", metavar="NAME", help=f"Take both from {files.INFESTATION}.")
def sample_size(
    folder: Path,
    rate: float | None,
    sensitivity: float | None,
    sampled: tuple[int, ...],
    alpha: float | None,
    sigma: float | None,
    pathway: str | None,
) -> None:
    """Work out a sample size, or what one stops and lets through.

    Give two of --rate, --sensitivity and --sample-size to get the third. Or describe a pathway, to
    see the consignments stopped and the infestation let through at each sample size.

    \b
      rprof infestation sample-size --rate 0.005
      rprof infestation sample-size --sample-size 600 --sensitivity 0.99
      rprof infestation sample-size --alpha -6.9 --sigma 2
      rprof infestation sample-size --pathway roses --sample-size 300 --sample-size 600
    """
    from rprof.commands.infestation import sampling

    if alpha is None and sigma is None and pathway is None:
        for size in sampled or (None,):
            plan = sampling.sample_size(rate=rate, sampled=size, sensitivity=sensitivity)
            click.echo(plan.summary())
        return
    if rate is not None or sensitivity is not None:
        raise click.UsageError("--rate and --sensitivity do not apply to a whole pathway.")
    if pathway is not None and alpha is None and sigma is None:
        alpha, sigma = workflow.fitted_pathway(folder, pathway)
    elif pathway is not None or alpha is None or sigma is None:
        raise click.UsageError("Give both --alpha and --sigma, or else --pathway.")
    result = sampling.leakage(alpha, sigma, sampled or sampling.USUAL_SIZES)
    with Artist("infestation sample-size") as artist:
        recipe = Recipe("infestation sample-size", {}, {"alpha": alpha, "sigma": sigma})
        workflow.write_leakage(result, folder, artist, recipe)
    click.echo(f"{result.summary()}\n\nThe numbers are in {folder / workflow.LEAKAGE}")
