from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from rprof.command import EVIDENCE, Command, Job, Options
from rprof.commands.infestation.settings import (
    AllocationSettings,
    ExperimentSettings,
    InfestationSettings,
)
from rprof.options import FILE
from rprof.project import files
from rprof.settings.checked import Checked
from rprof.settings.reading import ReadingSettings


class Infestation(Command):
    """Estimate pathways' infestation rates from consignment inspections.

    This follows Trouvé and Robinson, who show that pass/fail results understate the rate.

    \b
      rprof infestation estimate lots.csv --pathway genus --infested k --sampled n
    """

    name = "infestation"
    heading = EVIDENCE
    is_group = True


class Estimate(Command):
    """Estimate each pathway's rate, with intervals.

    FILE is input_data/consignments.csv unless you name another. It has a row for each
    consignment, with counts or with pass/fail, or a row of totals for each pathway. A column
    that is named like its option is found without it.

    \b
      rprof infestation estimate lots.csv --pathway genus --infested k --sampled n
      rprof infestation estimate lots.csv --result outcome --sample-size 600
      rprof infestation estimate totals.csv --failed rejected --inspected lots --sigma 2
    """

    name = "infestation estimate"
    settings: Sequence[type[Checked]] = (InfestationSettings, ReadingSettings)
    section = "infestation"
    extras = (click.Argument(["file"], type=FILE, required=False),)
    needs = (files.CONSIGNMENTS,)
    uses_r = draws = is_step = True
    of_a_port = False
    saves = "Estimates"
    in_report = "Import pathways"

    def inputs(self, job: Job) -> list[Path]:
        return [job.options.get("file") or job.path(files.CONSIGNMENTS)]


class Allocate(Estimate):
    """Share a budget of inspected units among the pathways, for the least leakage.

    FILE and its columns are as for estimate. Consignments come as often as in those records,
    unless --arrivals names a table of pathway, consignments, and the units in each.

    \b
      rprof infestation allocate lots.csv --pathway genus --mean-sample 150 --backtest
      rprof infestation allocate --budget 500000 --weight Rosa=3 --fixed Citrus=600
      rprof infestation allocate --mean-sample 150 --units lot_size --by-size
    """

    name = "infestation allocate"
    settings = (AllocationSettings, InfestationSettings, ReadingSettings)
    may_read = (files.ARRIVALS,)
    uses_r = False
    saves = "Allocation"
    in_report = "The allocation of inspections"

    def inputs(self, job: Job) -> list[Path]:
        return [*super().inputs(job), job.path(files.ARRIVALS)]

    def obstacle(self, job: Job) -> str | None:
        settings = job.settings(AllocationSettings)
        unset = "no mean_sample or budget is set, under [infestation] in rprof.toml"
        return super().obstacle(job) or (None if settings.mean_sample or settings.budget else unset)

    def options_behind(self, result: Any) -> Options:
        return dict(result.reading.changed() | result.settings.changed())


class Simulate(Command):
    """Repeat the paper's experiment, and draw its Figures 1, 3 and B1.

    \b
      rprof infestation simulate
      rprof infestation simulate --sample-size 3000 --sigma 0 --sigma 3
    """

    name = "infestation simulate"
    settings = (ExperimentSettings,)
    draws = True
    of_a_port = False
    saves = "Experiment"


class SampleSize(Command):
    """Work out a sample size, or what one stops and lets through.

    Give two of --rate, --sensitivity and --sample-size to get the third. Or describe a pathway, to
    see the consignments stopped and the infestation let through at each sample size.

    \b
      rprof infestation sample-size --rate 0.005
      rprof infestation sample-size --sample-size 600 --sensitivity 0.99
      rprof infestation sample-size --alpha -6.9 --sigma 2
      rprof infestation sample-size --pathway roses --sample-size 300 --sample-size 600
    """

    name = "infestation sample-size"
    extras = (
        click.Option(["--rate"], type=float, help="The share of units infested: 0.005."),
        click.Option(
            ["--sensitivity"], type=float, help="The chance of finding it.  [default: 0.95]"
        ),
        click.Option(
            ["--sample-size", "--sampled", "sampled"],
            type=int,
            multiple=True,
            help="Units in the sample. Repeatable for a pathway.",
        ),
        click.Option(
            ["--alpha"], type=float, help="A pathway's median rate, on the cloglog scale."
        ),
        click.Option(["--sigma"], type=float, help="Its spread between consignments."),
        click.Option(
            ["--pathway"],
            metavar="NAME",
            multiple=True,
            help="Take both from infestation.csv. Repeatable.",
        ),
    )
    of_a_port = False
    saves = "Leakage"

    def deciding(self, job: Job) -> dict[str, Any]:
        return dict(job.options)


COMMANDS = [Infestation(), Estimate(), Allocate(), Simulate(), SampleSize()]
