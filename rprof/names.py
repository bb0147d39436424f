"""The column names of the department's files (report, §8.1), and the ones that rprof adds."""

import re
from functools import lru_cache

from rprof.pathway import Pathway, pathway

COUNTS = ("total", "szrscrn", "svyscrn", "lkgscrn", "svyexit", "lkgexit")
# Derived when absent, and checked when present.
SUMS = {"svy": ("svyscrn", "svyexit"), "svylkg": ("lkgscrn", "lkgexit")}
# Each computed column, with the step of Algorithm 1 that makes it.
STEP_OF = {
    "p_screen": 3,
    "screened": 5,
    "exited": 5,
    "ncr": 6,
    "leak_screen": 7,
    "leak_exit": 7,
    "approach_rate": 8,
    "hit_rate": 8,
    "risk": 9,
    "screen": 10,
}
RESERVED = (*COUNTS, *SUMS, *STEP_OF)
# Other names for the columns that every pathway has. A pathway adds those of its own.
ALIASES = {
    "carrier": ("Carr", "Airline"),
    "port": ("Airport",),
    "year": ("Yr",),
    "month": ("Mth",),
}


@lru_cache(4096)
def header_key(name: str) -> str:
    """What is left of a name when case, spacing and punctuation are set aside."""
    return re.sub(r"[\W_]+", "", name).casefold()


def label(characteristic: str) -> str:
    """A characteristic as a manager would say it."""
    return pathway().label(characteristic)


def usual_name(name: str, within: Pathway) -> str:
    """One spelling for a column under any of its names: Sex is gender."""
    key, known = (
        header_key(name),
        {**dict.fromkeys(within.kinds, ()), **ALIASES, **within.spellings},
    )
    return next((x for x in known if key in map(header_key, (x, *known[x]))), name)
