"""Read the raw extracts, and write each port's input_data folder."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from rprof.command import Job
from rprof.commands.prepare import extracts_of
from rprof.commands.prepare.port import PreparedPort
from rprof.commands.prepare.preparation import prepare_extracts
from rprof.commands.prepare.result import Preparation, problems
from rprof.commands.prepare.settings import EXTRACTS, PrepareSettings
from rprof.errors import OutputError
from rprof.figures.artist import arrays_of, draw
from rprof.project import files
from rprof.project.periods import read_periods
from rprof.project.staging import Staging
from rprof.settings.pathways import takes_pathway
from rprof.settings.reading import takes_reading_settings

Table = pd.DataFrame | str | os.PathLike[str]
Tables = Table | Sequence[Table]
PORT_TABLES = {
    "monthly_data": files.MONTHLY_DATA,
    "vol_data": files.VOLUMES,
    "train_data": files.TRAIN_DATA,
    "test_data": files.TEST_DATA,
    "channel_volumes": files.CHANNEL_VOLUMES,
    "schedule": files.SCHEDULE,
    "train_survey": files.TRAIN_SURVEY,
    "test_survey": files.TEST_SURVEY,
    "monthly_survey": files.MONTHLY_SURVEY,
    "monthly_channels": files.MONTHLY_CHANNELS,
    "test_monthly": files.TEST_MONTHLY,
    "test_by_channel": files.TEST_BY_CHANNEL,
}
REPORTS = (
    "reconciliation",
    "rejects",
    "route_changes",
    "channel_summary",
    "survey_summary",
    "sparsity_summary",
    "survey_bias",
)


@takes_reading_settings
@takes_pathway
def prepare(
    volumes: Tables,
    channels: Tables,
    interceptions: Tables,
    survey: Tables,
    schedules: Tables = (),
    **settings: Any,
) -> Preparation:
    """Turn the raw extracts, each a DataFrame, a path or a list of them, into model inputs.

    The settings are those of `rprof prepare`. Give `train="2015-07:2018-06"`, and either
    `port="SYD"` or `all_ports=True`.
    """
    sources = {}
    for name, tables in zip(
        EXTRACTS, (volumes, channels, interceptions, survey, schedules), strict=True
    ):
        several: Sequence[Any] = tables if isinstance(tables, list | tuple) else [tables]
        sources[name] = [
            t if isinstance(t, pd.DataFrame) else Path(t) for t in several if t is not None
        ]
    return prepare_extracts(sources, PrepareSettings.of(settings))


def compute(job: Job) -> Preparation:
    """Each port is staged as soon as it is ready, so that a nation need not fit in memory.

    One chosen port fills the folder itself. Several each get a folder within it.
    """
    sources, settings, out = extracts_of(job), job.settings(PrepareSettings), job.out
    raw = {path.resolve() for paths in sources.values() for path in paths}
    writing: list[Future[None]] = []
    writer = ThreadPoolExecutor(1)

    def write_port(port: PreparedPort) -> None:
        home = Path() if len(settings.port) == 1 else Path(port.port)
        out.hold(home)
        earlier = read_periods(job.folder / home)
        for attribute, name in PORT_TABLES.items():
            table = getattr(port, attribute)
            # An earlier run's test window may overlap this one's training window.
            stale = attribute.startswith("test") and earlier and earlier.test
            if table is None and not stale:
                continue
            if (target := job.folder / home / name).resolve() in raw:
                raise OutputError(f"{target} is a raw extract, and would be lost. Move it.")
            if table is None:
                out.remove(home / name)
            else:
                writing.append(out.start_table(home / name, table, writer))
        out.write_json(home / files.PERIODS, port.periods)

    try:
        result = prepare_extracts(sources, settings, job.progress, write_port)
        job.progress("Writing the outputs")
        for future in writing:
            future.result()
    finally:
        writer.shutdown(cancel_futures=True)
    return result


def write(result: Preparation, out: Staging) -> None:
    drawing = draw("prepare.figures.draw_survey_bias", arrays_of(result.survey_bias))
    out.write_tables({files.OUTPUTS / f"{name}.csv": getattr(result, name) for name in REPORTS})
    out.write_figures({files.SURVEY_BIAS_PLOT.name: drawing.result()})
    out.remarks["notes"] = problems(result)
    out.remarks["port_notes"] = {x: problems(result, x) for x in result.channel_summary["port"]}
    spells = result.route_changes[["port", "flt", "old_flt", "last_month"]]
    out.remarks["old_routes"] = spells.to_numpy().tolist()


def tell(job: Job, result: Preparation) -> Iterator[str]:
    yield f"\n{result.summary()}\n"
    yield f"The rejected rows are in {job.folder / files.OUTPUTS / 'rejects.csv'}"
    one_port = len(job.settings(PrepareSettings).port) == 1
    home = job.folder if one_port else job.folder / result.channel_summary["port"].iloc[0]
    yield f"Next: rprof generate -C {home} --pax-per-day N"


def brief(result: Preparation) -> str:
    faults = result.reconciliation.loc[result.reconciliation["fault"], "rows"].sum()
    return f"{', '.join(result.channel_summary['port'])}, with {faults:,} faulty rows set aside"
