"""The folder's passengers, for working out a profile's load."""

from dataclasses import replace

from rprof.io.arrivals import load_schedule, load_training, load_volumes
from rprof.io.volumes import Arrivals
from rprof.profiling.profile import Profile, characteristics_of
from rprof.project import files
from rprof.project.project import Project
from rprof.settings.generate import Settings


def latest_passengers(project: Project, settings: Settings, *profiles: Profile) -> Arrivals | None:
    """The latest volumes, or failing that the training data, whose days may be unknown."""
    characteristics = characteristics_of(*profiles)
    if (volumes := project.find(files.VOLUMES)).exists():
        arrivals = load_volumes(volumes, characteristics, settings.port)
        if any(x.plan for x in profiles) and (schedule := project.find(files.SCHEDULE)).exists():
            return replace(arrivals, schedule=load_schedule(schedule, arrivals.port))
        return arrivals
    if (training := project.find(files.TRAIN_DATA)).exists():
        years = settings.years or profiles[-1].training.get("years") or 0
        return load_training(training, characteristics, 365 * years)
    return None
