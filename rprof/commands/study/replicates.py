"""Running a study's replicates on every core, with the same answer on any number of them."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from rprof.commands.study.settings import StudySettings
from rprof.errors import FitError, InputError
from rprof.processes import wait_for_parent
from rprof.profiling.algorithm import Progress

Outcome = TypeVar("Outcome")
Replicate = Callable[[np.random.Generator], Outcome]
# Below this many cohorts × replicates, starting more processes costs more than it saves.
WORTH_SHARING = 400_000
MOST_COHORTS_AT_ONCE = 6_000_000  # which keeps a study within about 6 GB


def run_replicates(
    replicates: Sequence[Replicate[Outcome]], cohorts: int, study: StudySettings, progress: Progress
) -> Iterator[Outcome | str]:
    """Each one's outcome in order, or the reason why it could not be fitted."""
    from joblib import Parallel, cpu_count, delayed

    usual = max(1, min(cpu_count(), MOST_COHORTS_AT_ONCE // cohorts))
    cores = study.cores or (usual if cohorts * len(replicates) >= WORTH_SHARING else 1)
    pool = Parallel(cores, return_as="generator", max_nbytes=None, batch_size=1)
    jobs = (delayed(_run)(x, [study.seed, i], os.getpid()) for i, x in enumerate(replicates))
    progress(f"Fitting {len(replicates)} replicates")
    failed, reported = 0, time.monotonic()
    for done, outcome in enumerate(pool(jobs), 1):
        failed += isinstance(outcome, str)
        if done == len(replicates) or time.monotonic() > reported + 2:
            progress(f"{done} of {len(replicates)} replicates, {failed} failed")
            reported = time.monotonic()
        yield outcome


def _run(replicate: Replicate[Any], seed: list[int], caller: int) -> Any:
    if caller != os.getpid() and not any(x.name == "orphan" for x in threading.enumerate()):
        threading.Thread(target=_exit_with, args=[caller], name="orphan", daemon=True).start()
    with threadpool_limits(1):
        try:
            return replicate(np.random.default_rng(seed))
        except (FitError, InputError) as error:
            return str(error)


def _exit_with(caller: int) -> None:
    """joblib's workers would outlive a killed command by minutes."""
    wait_for_parent(caller)
    os._exit(1)
