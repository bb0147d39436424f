"""The largest input that rprof takes. Each limit is well above national data."""

from rprof.errors import InputError

MAX_ROWS = 100_000_000
MAX_CELLS = 1_000_000_000
MAX_BYTES = 4 << 30  # unpacked
MAX_WORKBOOK_BYTES = 1 << 30  # unpacked
MAX_SHEET_CELLS = 50_000_000
MAX_LINE_BYTES = 1 << 20
MAX_UNEVEN_ROWS = 1_000_000
MAX_LEVELS = 10_000
MAX_CODE_LENGTH = 100
MAX_COUNT = 2_000_000_000


def require_within(source: str, *, rows: int = 0, size: int = 0, cells: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{source}: past the limit of {MAX_ROWS:,} rows.")
    if cells > MAX_CELLS:
        raise InputError(f"{source}: past the limit of {MAX_CELLS:,} cells.")
    if size > MAX_BYTES:
        raise InputError(f"{source}: past the limit of {MAX_BYTES >> 30} GB, unpacked.")
