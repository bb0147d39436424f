"""A table's columns and their types, and finding them under its header."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any

from rprof.errors import InputError, listed
from rprof.names import header_key
from rprof.pathway import pathway

HEADER_WITHIN = 50  # rows from the top
# Takes a Checker and a column's name, and gives the checked values.
ColumnType = Callable[[Any, str], Any]
Columns = Mapping[str, ColumnType] | Collection[str]


@dataclass(frozen=True)
class Layout:
    """The columns that a table must have, those it may have, and other names that they go by.

    Each maps a column to its type. A name alone is a column of text.
    """

    required: Columns
    optional: Columns = ()
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The user's own name for a column, which is tried before any other.
    mapped: Mapping[str, str] = field(default_factory=dict)
    # Whether to read every other column too, under its position.
    others: bool = False
    # Whether a blank row of a DataFrame counts as a row.
    every_row: bool = False
    # The first columns of a well-known file that has no header, and whose rows are numbered.
    unheaded: Sequence[str] = ()

    @property
    def types(self) -> dict[str, ColumnType]:
        return _typed(self.optional) | _typed(self.required)

    def adding(self, required: Columns = (), optional: Columns = ()) -> "Layout":
        """With more columns. One that is already required stays as it is."""
        must = _typed(self.required)
        must |= {name: kind for name, kind in _typed(required).items() if name not in must}
        may = _typed(self.optional) | _typed(optional)
        return replace(self, required=must, optional={x: may[x] for x in may if x not in must})

    def spellings(self, name: str) -> list[str]:
        taken = set(map(header_key, self.required))
        own = pathway().spellings.get(name, ())
        aliases = [s for s in (*self.aliases.get(name, ()), *own) if header_key(s) not in taken]
        usual = [s for s in (name, *aliases) if s not in self.mapped.values()]
        return [self.mapped[name], *usual] if name in self.mapped else usual

    def find_header(self, rows: Sequence[Sequence[str]]) -> tuple[int, int]:
        """Of a table's first rows, the one that names the most columns: a score, and which."""
        names = (*self.required, *self.optional)
        wanted = [set(map(header_key, self.spellings(name))) for name in names]

        def likeness(cells: Sequence[str]) -> int:
            keys = set(map(header_key, cells))
            return sum(not keys.isdisjoint(spellings) for spellings in wanted)

        scores = [(likeness(cells), sum(map(bool, cells)) > 1) for cells in rows[:HEADER_WITHIN]]
        best = scores.index(max(scores))
        return 2 * scores[best][0] + scores[best][1], best

    def locate(self, header: Sequence[str], source: str) -> dict[str, int]:
        """The position of each column. An exact name beats one that differs in case or spacing."""
        positions: dict[str, int] = {}
        for same in (str.strip, header_key):
            cells = list(map(same, header))
            for name in (*self.required, *self.optional):
                for spelling in map(same, self.spellings(name)):
                    taken = positions.values()
                    hits = [i for i, cell in enumerate(cells) if cell == spelling]
                    hits = [i for i in hits if i not in taken]
                    if name in positions or not hits:
                        continue
                    if len(hits) > 1:
                        both = " and ".join(f"{i + 1} ({header[i]!r})" for i in hits)
                        raise InputError(
                            f"{source}: columns {both} could each be {name}. Keep one."
                        )
                    positions[name] = hits[0]
        if missing := [name for name in self.required if name not in positions]:
            spare = [cell for i, cell in enumerate(header) if i not in positions.values()]
            wanted = [_with_suggestion(name, spare) for name in missing]
            raise InputError(
                f"{source}: no column named {listed(wanted, 12)}. "
                f"{its_columns(header, len(positions))}"
            )
        if self.others:
            rest = set(range(len(header))) - set(positions.values())
            positions |= {other_column(i): i for i in sorted(rest)}
        return positions


def _typed(columns: Columns) -> dict[str, ColumnType]:
    return dict(columns) if isinstance(columns, Mapping) else dict.fromkeys(columns, text)


def text(checker: Any, name: str) -> Any:
    return checker.table.cells[name].texts().to_numpy()


def its_columns(header: Sequence[str], recognised: int) -> str:
    """Lists a header only if it surely is one: a file without one starts with somebody's row."""
    if recognised > any(cell.strip()[:1].isdigit() for cell in header):
        return f"Its columns are {listed((repr(cell[:40]) for cell in header), 15)}."
    return "Does it have a header row?"


def other_column(position: int) -> str:
    return f"#{position}"


def _with_suggestion(name: str, spare: list[str]) -> str:
    nearest = get_close_matches(name, spare, n=1, cutoff=0.7)
    return f"{name} (is it {nearest[0]!r}?)" if nearest else name
