"""`rprof infestation`: reading consignment records, and writing each kind of result.

This module imports nothing heavy, so that R and the artists can be started first.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rprof import __version__
from rprof.errors import InputError, listed
from rprof.figures.artist import Artist
from rprof.rbridge import session
from rprof.settings.file import read_settings_file
from rprof.settings.infestation import InfestationSettings
from rprof.workflows import folder as files
from rprof.workflows.staging import staged

if TYPE_CHECKING:
    import pandas as pd

    from rprof.infestation import Estimates, Experiment, Leakage

RECORD = files.OUTPUTS / "infestation_run.json"
RATES_PLOT = files.PLOTS / "infestation.pdf"
BIAS_PLOT = files.PLOTS / "infestation_bias.pdf"
SIMULATION = files.OUTPUTS / "infestation_simulation.csv"
LEAKAGE = files.OUTPUTS / "infestation_leakage.csv"


def estimates_artist() -> Artist:
    return Artist("infestation", "draw_estimates")


def experiment_artist() -> Artist:
    return Artist("infestation_experiment", "draw_experiment")


def folder_settings(folder: Path, options: Mapping[str, Any]) -> InfestationSettings:
    saved = read_settings_file(folder / files.SETTINGS, InfestationSettings, "infestation")
    return InfestationSettings.of(saved, options)


def estimate_folder(
    folder: Path,
    source: Path | None,
    settings: InfestationSettings,
    progress: Callable[[str], None],
) -> "Estimates":
    """Read `source`, or the folder's consignments.csv, and write the estimates."""
    session.current()  # R starts while Python imports and reads
    with estimates_artist() as artist:
        from rprof.infestation.estimation import estimate_records
        from rprof.tables.consignments import read_consignments
        from rprof.tables.reading import find_input

        source = source or find_input(folder / files.CONSIGNMENTS)
        progress(f"Reading {source}")
        result = estimate_records(read_consignments(source, settings), settings, progress)
        progress("Drawing the figures")
        write_estimates(result, folder, source, artist)
    return result


def write_estimates(
    result: "Estimates", folder: Path, source: Path | None = None, artist: Artist | None = None
) -> None:
    from rprof.workflows.run_record import fingerprints

    tables = {
        files.INFESTATION: result.pathways,
        files.OUTPUTS / "infestation_assumed_sigma.csv": result.assumed_sigma,
        files.OUTPUTS / "infestation_rank_changes.csv": result.rank_changes,
        files.OUTPUTS / "infestation_dropped.csv": result.dropped,
    }
    record = {
        "inputs": fingerprints([source] if source else []),
        "columns": result.columns,
        "settings": asdict(result.settings),
        "versions": {"rprof": __version__, **result.versions},
    }
    with nullcontext(artist) if artist else estimates_artist() as artist:
        _write(folder, tables, artist, [result.pathways], [BIAS_PLOT], {RECORD: record})


def write_experiment(result: "Experiment", folder: Path, artist: Artist | None = None) -> None:
    tables = {
        SIMULATION: result.pathways,
        files.OUTPUTS / "infestation_jensen.csv": result.jensen,
        files.OUTPUTS / "infestation_correction.csv": result.correction,
    }
    with nullcontext(artist) if artist else experiment_artist() as artist:
        _write(folder, tables, artist, list(tables.values()))


def write_leakage(result: "Leakage", folder: Path) -> None:
    with Artist("infestation", "draw_leakage") as artist:
        _write(folder, {LEAKAGE: result.sizes}, artist, [result.sizes])


def fitted_pathway(folder: Path, name: str) -> tuple[float, float]:
    """The alpha and sigma that `estimate` found for a pathway."""
    from rprof.tables.checks import Checker
    from rprof.tables.codes import canonical
    from rprof.tables.layout import Layout
    from rprof.tables.reading import read_table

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
    artist: Artist,
    drawn: Sequence["pd.DataFrame"],
    optional_plots: Sequence[Path] = (),
    records: Mapping[Path, Any] | None = None,
) -> None:
    drawing = artist.draw(*map(_arrays, drawn))
    from rprof.tables.writing import write_csv  # loads while the figures are drawn

    with staged(folder) as staging:
        for name, table in tables.items():
            write_csv(table, staging.path(name))
        for name, record in (records or {}).items():
            staging.write_json(name, record)
        plots = {files.PLOTS / name: pdf for name, pdf in drawing.result().items()}
        for name, pdf in plots.items():
            staging.path(name).write_bytes(pdf)
        for name in set(optional_plots) - set(plots):
            staging.remove(name)


def _arrays(table: "pd.DataFrame") -> dict[str, Any]:
    """Plain arrays, which an artist can take without loading pandas."""
    return {
        str(name): values.to_numpy(dtype=float) if values.dtype == "Int64" else values.to_numpy()
        for name, values in table.items()
    }
