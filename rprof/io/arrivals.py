"""The passengers whom a profile is applied to: the volumes, or a table of cohorts."""

from collections.abc import Sequence

from rprof.io.cohorts import check_cohorts, cohort_layout, columns_of
from rprof.io.reading import Source, load
from rprof.io.volumes import Arrivals, MonthlyArrivals, check_volumes, volume_layout
from rprof.pathway import Characteristic


def load_volumes(
    source: Source, characteristics: Sequence[Characteristic], port: str | None = None
) -> MonthlyArrivals:
    table = load(source, volume_layout(characteristics), "vol_data")
    return check_volumes(table, characteristics, port)


def load_training(
    source: Source, characteristics: Sequence[Characteristic], days: float = 0
) -> Arrivals:
    table = load(source, cohort_layout(characteristics), "train_data")
    cohorts = check_cohorts(table, characteristics).frame
    columns = columns_of(cohorts, (c.name for c in characteristics))
    return Arrivals(columns, cohorts["total"].to_numpy(dtype=float), days)
