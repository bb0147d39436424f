"""Log the dismissals, then work out the alerts again."""

import os
from collections.abc import Iterator, Sequence

from rprof.command import Job
from rprof.commands.alerts import job as alerts
from rprof.commands.alerts.assessment import Alerts
from rprof.commands.alerts.dismissals import add_dismissals
from rprof.commands.alerts.standing import Dismissal
from rprof.errors import SettingsError, listed
from rprof.io.codes import canonical
from rprof.project.logs import one_line
from rprof.project.staging import staged
from rprof.registry import job_for
from rprof.settings.checked import several


def dismiss(
    folder: str | os.PathLike[str] = ".", levels: Sequence[str] = (), *, by: str, reason: str
) -> Alerts:
    """`rprof dismiss`. Returns the alerts as they then stand."""
    options = {"levels": tuple(several(levels)), "by": by, "reason": reason}
    result: Alerts = job_for("dismiss", folder, options).execute()
    return result


def compute(job: Job) -> Alerts:
    by, reason = (one_line(x, job.options.get(x), needed=True) for x in ("by", "reason"))
    if not (watching := job.of("alerts")).adoption:
        raise SettingsError("No profile is in force, so no alarm stands. Run rprof adopt first.")
    with watching.reading():
        before = alerts.compute(watching)
    series = list(before.standing[["characteristic", "level"]].itertuples(index=False, name=None))
    if not series or before.latest_month is None:
        raise SettingsError("No alarm is standing.")
    chosen = [x for name in job.options.get("levels", ()) for x in _named(name, series)] or series
    ended = [
        Dismissal(kind, level, before.latest_month, by, reason)
        for kind, level in dict.fromkeys(chosen)
    ]
    with staged(job.folder) as out:
        add_dismissals(out, watching.profile, ended)
    result: Alerts = job.of("alerts").execute()
    return result


def _named(name: str, series: list[tuple[str, str]]) -> list[tuple[str, str]]:
    found = [
        (characteristic, level)
        for characteristic, level in series
        if canonical(characteristic, name) == level or name.lower() == characteristic == "port"
    ]
    if not found:
        names = ("port" if characteristic == "port" else x for characteristic, x in series)
        raise SettingsError(f"No alarm stands for {name!r}. They stand for {listed(names)}.")
    return found


def tell(job: Job, result: Alerts) -> Iterator[str]:
    yield result.summary()
