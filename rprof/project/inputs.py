"""Which of a folder's files a command reads."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from rprof.io.reading import find_input
from rprof.project import files

TRAINING = (files.TRAIN_DATA, files.CHANNEL_VOLUMES)


def input_paths(
    folder: Path, names: Iterable[Path], given: Mapping[Path, Path | None] | None = None
) -> list[Path]:
    """`given` holds any file that the user names in place of a usual one."""
    return [(given or {}).get(name) or find_input(folder / name) for name in names]
