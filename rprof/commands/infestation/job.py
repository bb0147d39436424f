"""`rprof infestation`: reading consignment records, and writing each kind of result.

This module imports nothing heavy, so that the artists can be started first.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rprof.commands.infestation.settings import InfestationSettings
from rprof.errors import InputError, listed
from rprof.figures.artist import Artist, arrays_of
from rprof.project import files
from rprof.project.records import Recipe
from rprof.project.staging import staged

if TYPE_CHECKING:
    import pandas as pd

    from rprof.infestation import Estimates, Experiment, Leakage

RATES_PLOT = files.PLOTS / "infestation.pdf"
BIAS_PLOT = files.PLOTS / "infestation_bias.pdf"
SIMULATION = files.OUTPUTS / "infestation_simulation.csv"
LEAKAGE = files.OUTPUTS / "infestation_leakage.csv"


def estimate_recipe(folder: Path, source: Path, settings: InfestationSettings) -> Recipe:
    return Recipe.of("infestation estimate", folder, [source], settings)


def estimate_folder(
    folder: Path,
    source: Path | None,
    settings: InfestationSettings,
    progress: Callable[[str], None],
) -> "Estimates":
    """Read `source`, or the folder's consignments.csv, and write the estimates."""
    with Artist("infestation estimate") as artist:
        from rprof.commands.infestation.consignments import read_consignments
        from rprof.commands.infestation.estimation import estimate_records
        from rprof.io.reading import find_input

        source = source or find_input(folder / files.CONSIGNMENTS)
        progress(f"Reading {source}")
        result = estimate_records(read_consignments(source, settings), settings, progress)
        progress("Drawing the figures")
        write_estimates(result, folder, artist, estimate_recipe(folder, source, settings))
    return result


def write_estimates(result: "Estimates", folder: Path, artist: Artist, recipe: Recipe) -> None:
    tables = {
        files.INFESTATION: result.pathways,
        files.OUTPUTS / "infestation_assumed_sigma.csv": result.assumed_sigma,
        files.OUTPUTS / "infestation_rank_changes.csv": result.rank_changes,
        files.OUTPUTS / "infestation_dropped.csv": result.dropped,
    }
    remarks = {"columns": result.columns, "versions": result.versions}
    _write(folder, tables, artist.draw(arrays_of(result.pathways)), recipe, remarks, [BIAS_PLOT])


def write_experiment(result: "Experiment", folder: Path, artist: Artist, recipe: Recipe) -> None:
    tables = {
        SIMULATION: result.pathways,
        files.OUTPUTS / "infestation_jensen.csv": result.jensen,
        files.OUTPUTS / "infestation_correction.csv": result.correction,
    }
    _write(folder, tables, artist.draw(*map(arrays_of, tables.values())), recipe)


def write_leakage(result: "Leakage", folder: Path, artist: Artist, recipe: Recipe) -> None:
    _write(folder, {LEAKAGE: result.sizes}, artist.draw(arrays_of(result.sizes)), recipe)


def fitted_pathway(folder: Path, name: str) -> tuple[float, float]:
    """The alpha and sigma that `estimate` found for a pathway."""
    from rprof.io.checks import Checker
    from rprof.io.codes import canonical
    from rprof.io.layout import Layout
    from rprof.io.reading import read_table

    path = folder / files.INFESTATION
    if not path.exists():
        raise InputError(f"{path}: no such file. Run rprof infestation estimate first.")
    checker = Checker(read_table(path, Layout(["pathway", "alpha", "sigma"])))
    names, code = list(checker.codes("pathway")), canonical("pathway", name)
    alpha, sigma = (checker.numbers(column, blank_ok=True) for column in ("alpha", "sigma"))
    checker.raise_problems()
    if code not in names:
        raise InputError(f"{path}: no pathway {name!r}. It has {listed(sorted(names))}.")
    if isnan(sigma[row := names.index(code)]):
        raise InputError(
            f"{path}: the records of {code} give no sigma. Choose an --alpha and --sigma from "
            "infestation_assumed_sigma.csv."
        )
    return float(alpha[row]), float(sigma[row])


def _write(
    folder: Path,
    tables: Mapping[Path, "pd.DataFrame"],
    drawing: Future[dict[str, bytes]],
    recipe: Recipe,
    remarks: dict[str, Any] | None = None,
    optional_plots: Sequence[Path] = (),
) -> None:
    with staged(folder, recipe) as staging:
        staging.write_tables(tables)
        staging.write_figures(files.PLOTS, drawing.result())
        for name in set(optional_plots) - set(staging.written):
            staging.remove(name)
        staging.remarks = remarks or {}
