"""models/history/dismissals.csv: who judged an alarm not to need a new profile, and why."""

from collections.abc import Sequence
from pathlib import Path

from rprof.commands.alerts.standing import Dismissal
from rprof.errors import SettingsError
from rprof.months import Window, month_name
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.logs import damaged, now, read_log, write_log
from rprof.project.staging import Staging

COLUMNS = ("profile", "characteristic", "level", "through", "by", "dismissed_at", "reason")


def dismissals_for(folder: Path, profile: Profile) -> list[Dismissal]:
    path, found = folder / files.DISMISSALS, []
    for row in (row for row in read_log(path, COLUMNS) if row["profile"] == profile.id):
        try:
            through = Window.parse("through", f"{row['through']}:{row['through']}").last
        except SettingsError:
            raise damaged(path, f"{row['through']!r} is not a month such as 2019-07") from None
        series = row["characteristic"], row["level"]
        found.append(Dismissal(*series, through, row["by"], row["reason"]))
    return found


def add_dismissals(out: Staging, profile: Profile, dismissals: Sequence[Dismissal]) -> None:
    rows = read_log(out.folder / files.DISMISSALS, COLUMNS)
    for x in dismissals:
        cells = profile.id, x.characteristic, x.level, month_name(x.through), x.by, now(), x.reason
        rows.append(dict(zip(COLUMNS, cells, strict=True)))
    write_log(out, files.DISMISSALS, rows)
