"""The allocation of inspections, in the report."""

from rprof.commands.infestation.allocate_job import ALLOCATION, BACKTEST, PLANS
from rprof.commands.infestation.plan import findings, tables
from rprof.sections import INSPECTOR, Section, Shown

READER = INSPECTOR


def section(result: Shown) -> Section:
    tested = result.table(BACKTEST) if BACKTEST.as_posix() in result.record.outputs else None
    parts = result.table(ALLOCATION), result.table(PLANS), tested
    return Section(
        "Where should the inspections go?",
        ALLOCATION.name,
        findings(*parts),
        result.record.notes,
        tables=tables(*parts),
    )
