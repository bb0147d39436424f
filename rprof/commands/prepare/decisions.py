"""What the analyst can say of two files that hold the same port and month."""

import re
from pathlib import PurePath
from typing import NamedTuple

from rprof.errors import SettingsError
from rprof.months import Window


class Reissue(NamedTuple):
    """It names both files in full, so that it cannot settle an overlap that nobody has seen."""

    new: str
    old: str
    months: Window | None

    @classmethod
    def parse(cls, text: str) -> "Reissue":
        if not (parts := re.fullmatch(r"(.+?) replaces (.+?)(?: in ([\d:-]+))?", text.strip())):
            raise SettingsError(
                f"reissued must read like 'new.csv replaces old.csv in 2017-03', not {text!r}."
            )
        new, old, months = parts.groups()
        return cls(new.strip(), old.strip(), Window.parse("reissued", months) if months else None)


class Parts(NamedTuple):
    """Two files that match only the same pattern are not parts: one may be the other again."""

    patterns: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Parts":
        patterns = tuple(pattern.strip() for pattern in text.split(" + "))
        if len(patterns) < 2 or not all(PurePath(pattern).parts for pattern in patterns):
            raise SettingsError(f"parts must read like 'T1.csv + T2.csv', not {text!r}.")
        return cls(patterns)

    def join(self, first: str, second: str) -> bool:
        ones, others = (
            [i for i, x in enumerate(self.patterns) if is_named(file, x) or PurePath(file).match(x)]
            for file in (first, second)
        )
        return any(one != other for one in ones for other in others)


def is_named(file: str, name: str) -> bool:
    """A file goes by its name, with as many of its folders as the analyst likes."""
    ending = PurePath(name).parts
    return PurePath(file).parts[-len(ending) :] == ending


def short_name(file: str, files: list[str]) -> str:
    """The shortest name that tells a file from the others."""
    parts = PurePath(file).parts
    names = (PurePath(*parts[-length:]).as_posix() for length in range(1, len(parts) + 1))
    return next((name for name in names if sum(is_named(x, name) for x in files) == 1), file)
