"""What `cutoff` and `roster` read, from files or from DataFrames."""

from typing import NamedTuple

from rprof.command import Job
from rprof.io.arrivals import load_countries, load_schedule, load_volumes
from rprof.io.reading import Source
from rprof.profiling.profile import Profile
from rprof.profiling.season import Season, season_of
from rprof.project import files


class Sources(NamedTuple):
    volumes: Source
    schedule: Source
    airports: Source | None
    past_schedule: Source | None = None  # that the volumes flew to, if `schedule` is another
    is_another: bool = False

    @classmethod
    def of(cls, job: Job) -> "Sources":
        schedule, usual = job.path(files.SCHEDULE), job.project.find(files.SCHEDULE)
        is_another = schedule.resolve() != usual.resolve()
        past = usual if is_another and usual.exists() else None
        return cls(
            job.path(files.VOLUMES), schedule, job.optional(files.AIRPORTS), past, is_another
        )

    def season(self, profile: Profile, port: str | None, estimate: bool | None) -> Season:
        known = load_volumes(self.volumes, profile.characteristics, port)
        schedule = load_schedule(self.schedule, known.port)
        estimate = (self.is_another or None) if estimate is None else estimate
        past = None
        if self.past_schedule is not None and estimate is not False:
            past = load_schedule(self.past_schedule, known.port)
        return season_of(known, schedule, past, load_countries(self.airports), estimate=estimate)
