"""Copy the scripts, but never over others of the same names."""

from collections.abc import Iterator
from pathlib import Path

from rprof.command import Job
from rprof.errors import OutputError
from rprof.project.staging import Staging

PACKAGE = Path(__file__).parents[2]


def compute(job: Job) -> list[Path]:
    # A wheel has them inside the package, and a checkout beside it.
    home = next(x for x in (PACKAGE / "r_scripts", PACKAGE.parent / "r_scripts") if x.is_dir())
    scripts = sorted(home.glob("*.R"))
    for script in scripts:
        if (old := job.folder / script.name).exists() and old.read_bytes() != script.read_bytes():
            raise OutputError(
                f"{old} is another script of that name. Choose another folder with -C."
            )
    return scripts


def write(scripts: list[Path], out: Staging) -> None:
    for script in scripts:
        out.path(Path(script.name)).write_bytes(script.read_bytes())


def tell(job: Job, scripts: list[Path]) -> Iterator[str]:
    yield from (str(job.folder / script.name) for script in scripts)
