"""Laying out text for the console."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

WIDTH = 88
GLUE = "\u00a0"  # a space that a line does not break at


def wrapped(text: str, lead: str = "") -> str:
    lines = textwrap.fill(
        text, WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )
    return lines.replace(GLUE, " ")


def bullets(title: str, items: Iterable[str]) -> list[str]:
    """One titled block, or none if there are no items."""
    lines = [wrapped(item, "  - ") for item in items]
    return ["\n".join([title, *lines])] if lines else []


def holds_figures(cells: Iterable[str]) -> bool:
    return all(cell[:1] in "0123456789+-−<×" for cell in cells)


def table_lines(table: "pd.DataFrame") -> list[str]:
    """An indented table, with words to the left of their columns and figures to the right."""
    columns = []
    for name, values in table.items():
        spec = {"i": ",", "f": ".3f"}.get(values.dtype.kind, "")
        cells = [str(name).replace("_", " "), *(format(value, spec) for value in values)]
        figures = holds_figures(cells[1:])
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if figures else cell.ljust(width) for cell in cells])
    return [f"  {'  '.join(row)}".rstrip().replace(GLUE, " ") for row in zip(*columns, strict=True)]


def titled_table(title: str, table: "pd.DataFrame") -> str:
    return "\n".join([wrapped(title), *table_lines(table)])


def spelled(value: Any) -> str:
    """A setting's value."""
    if isinstance(value, tuple):
        return ", ".join(map(spelled, value))
    if isinstance(value, dict):
        return str(value.get("name", ""))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def settings_line(sources: Mapping[str, tuple[Any, str]]) -> str:
    """Each setting's value, and where that came from."""
    parts = [f"{x}{GLUE}={GLUE}{spelled(v)} ({source})" for x, (v, source) in sources.items()]
    return wrapped("; ".join(parts), "Settings: ") if parts else ""


def daily(count: float) -> str:
    return f"{count:,.{0 if count >= 100 else 1}f}"
