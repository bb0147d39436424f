"""Handing each pathway's fits to R, on as many processes as the work repays."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from itertools import cycle

import numpy as np

from rprof.arrays import Floats, Ints
from rprof.commands.infestation.likelihood import Likelihood
from rprof.models.rbridge import session
from rprof.models.rbridge.values import Reply

# Starting R costs about as much as this many rows of glmer. Each fit adds a fixed cost, in rows.
ROWS_A_SESSION, ROWS_A_FIT, MOST_SESSIONS = 15_000, 300, 8
Calls = dict[int, Future[Reply]]


class Fitters:
    """R sessions that take calls in turn, and answer while Python goes on."""

    def __init__(self, sessions: Sequence[session.Session]) -> None:
        self._turns = cycle(sessions)
        self.versions = sessions[0].versions

    def glm(self, data: Likelihood, alpha: Floats) -> Calls:
        """Equation 3 or 4, for each pathway that has a starting value."""
        return {
            i: next(self._turns).submit("fit_rate", start=float(alpha[i]), **data.cells(i))
            for i in np.flatnonzero(np.isfinite(alpha)).tolist()
        }

    def glmer(self, data: Likelihood, pathways: Ints, alpha: Floats, sigma: Floats) -> Calls:
        """Equation 5."""
        return {
            i: next(self._turns).submit("fit_spread", start=start, **data.cells(i))
            for i, start in zip(pathways.tolist(), np.column_stack([sigma, alpha]), strict=True)
        }


@contextmanager
def fitters(fits: int, rows: int) -> Iterator[Fitters]:
    """Enough sessions for so many glmer fits, of so many rows in all."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    wanted = min((rows + ROWS_A_FIT * fits) // ROWS_A_SESSION, cores or 1, MOST_SESSIONS)
    with session.interruptible(), ExitStack() as extras:
        sessions = [session.current()]
        for _ in range(wanted - 1):
            sessions.append(session.Session())
            extras.callback(sessions[-1].stop)
        yield Fitters(sessions)


def answers(
    calls: Calls, pathways: int, names: Sequence[str]
) -> tuple[Floats, dict[int, list[str]]]:
    """A row for each of `names`, NaN where R gave none, and whatever R said of each pathway."""
    numbers = np.full((len(names), pathways), np.nan)
    messages = {}
    for i, call in calls.items():
        reply = session.reply_to(call)
        if not reply.error:
            numbers[:, i] = [reply.value[name][0] for name in names]
        messages[i] = [" ".join(text.split()) for text in (*reply.warnings, reply.error) if text]
    return numbers, messages
