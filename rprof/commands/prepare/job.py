"""`rprof prepare`: read the raw extracts, and write each port's input_data folder."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from rprof.commands.prepare.port import PreparedPort
from rprof.commands.prepare.preparation import prepare_extracts
from rprof.commands.prepare.result import Preparation, problems
from rprof.commands.prepare.settings import EXTRACTS, PrepareSettings
from rprof.errors import OutputError
from rprof.figures.artist import Artist
from rprof.io.writing import write_csv
from rprof.project import files
from rprof.project.lock import locked
from rprof.project.periods import read_periods
from rprof.project.records import Recipe
from rprof.project.staging import Staging, staged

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


def prepare_recipe(
    folder: Path, sources: Mapping[str, Sequence[Path]], settings: PrepareSettings
) -> Recipe:
    names: dict[str, Any] = {x: [path.name for path in sources.get(x, ())] for x in EXTRACTS}
    paths = [path for paths in sources.values() for path in paths]
    return Recipe.of("prepare", folder, paths, replace(settings, **names))


def prepare_folder(
    folder: Path,
    sources: Mapping[str, Sequence[Path]],
    settings: PrepareSettings,
    progress: Callable[[str], None],
    artist: Artist,
) -> Preparation:
    """One chosen port fills `folder` itself. Several each get a folder within it."""
    raw = {path.resolve() for paths in sources.values() for path in paths}
    writing: list[Future[None]] = []
    with ExitStack() as ports, staged(folder) as staging, ThreadPoolExecutor(1) as writer:
        recipe = writer.submit(prepare_recipe, folder, sources, settings)

        def write_port(port: PreparedPort) -> None:
            home = Path() if len(settings.port) == 1 else Path(port.port)
            ports.enter_context(locked(folder / home))
            earlier = read_periods(folder / home)
            for attribute, name in PORT_TABLES.items():
                table = getattr(port, attribute)
                # An earlier run's test window may overlap this one's training window.
                stale = attribute.startswith("test") and earlier and earlier.test
                if table is None and not stale:
                    continue
                if (folder / home / name).resolve() in raw:
                    raise OutputError(
                        f"{folder / home / name} is a raw extract, and would be lost. Move it."
                    )
                if table is None:
                    staging.remove(home / name)
                else:
                    writing.append(writer.submit(write_csv, table, staging.path(home / name)))
            staging.write_json(home / files.PERIODS, port.periods)

        try:
            result = prepare_extracts(sources, settings, progress, write_port)
            progress("Writing the outputs")
            _write_reports(result, staging, artist)
            for future in writing:
                future.result()
            staging.recipe, staging.remarks = recipe.result(), {"notes": problems(result)}
        finally:
            writer.shutdown(cancel_futures=True)
    return result


def _write_reports(result: Preparation, staging: Staging, artist: Artist) -> None:
    drawing = artist.draw(result.survey_bias)
    for name in REPORTS:
        write_csv(getattr(result, name), staging.path(files.OUTPUTS / f"{name}.csv"))
    staging.path(files.SURVEY_BIAS_PLOT).write_bytes(drawing.result())
