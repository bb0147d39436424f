"""click writes the script."""

from collections.abc import Iterator

import click
from click.shell_completion import get_completion_class

from rprof.command import Job


def compute(job: Job) -> str:
    completer = get_completion_class(job.options["shell"])
    assert completer
    root = click.get_current_context().find_root().command
    return str(completer(root, {}, "rprof", "_RPROF_COMPLETE").source())


def tell(job: Job, script: str) -> Iterator[str]:
    yield script
