"""MAPS_totals.csv: how many passengers went through screening, and how many straight out."""

from dataclasses import dataclass, replace

import numpy as np

from rprof.arrays import Floats, Mask, SmallInts
from rprof.errors import InputError, listed
from rprof.io.checks import CODE, COUNT, Checker
from rprof.io.codes import canonical
from rprof.io.layout import Layout
from rprof.io.raw import RawTable
from rprof.names import ALIASES, header_key
from rprof.pathway import CHANNELS as CHANNELS
from rprof.pathway import pathway
from rprof.settings.generate import Settings

EXIT, OTHER = CHANNELS.index("Exit"), CHANNELS.index("Other")
SCREENED_ONLY = 8  # added to a channel's number where the survey marks it with an O


def read_channel_names(checker: Checker, name: str) -> SmallInts:
    """The usual names serve on every pathway, beside its own."""
    own = pathway().channels
    spellings = {"ddu": 1, "detectordog": 1}
    spellings |= {header_key(x): i for names in (CHANNELS, own) for i, x in enumerate(names)}
    spellings = {f"{key}o": i + SCREENED_ONLY for key, i in spellings.items()} | spellings
    cause = f"is an unknown channel. Use {', '.join(own)}"
    return checker.parsed(name, lambda text: spellings.get(header_key(text)), cause)


CHANNEL = read_channel_names
CHANNEL_LAYOUT = Layout({"Channel": CHANNEL, "Volume": COUNT}, {"port": CODE}, ALIASES)


@dataclass(frozen=True)
class ChannelVolumes:
    screened: float
    exited: float
    source: str = "channel volumes"
    notes: tuple[str, ...] = ()
    port: str | None = None

    @property
    def screened_share(self) -> float:
        return self.screened / (self.screened + self.exited)


def read_channels(checker: Checker) -> tuple[SmallInts, Mask]:
    """Each row's position in CHANNELS, or -1, and whether it is marked as screened only."""
    numbers = CHANNEL(checker, "Channel")
    only = numbers >= SCREENED_ONLY
    return np.where(only, numbers - SCREENED_ONLY, numbers), only


def check_channel_volumes(table: RawTable, settings: Settings) -> ChannelVolumes:
    channels, volume, _ = read_channel_rows(checker := Checker(table), settings)
    volumes = sum_channels(channels, volume, settings, table.source)
    return replace(volumes, port=rows_of_port(checker, settings.port)[1])


def read_channel_rows(
    checker: Checker, settings: Settings
) -> tuple[SmallInts, Floats, Mask | slice]:
    """The channel and volume of the port's rows, and which rows those are."""
    channels, volume = read_channels(checker)[0], checker.read("Volume")
    rows, _ = rows_of_port(checker, settings.port)
    checker.raise_problems()
    return channels[rows], volume[rows], rows


def sum_channels(
    channels: SmallInts, volume: Floats, settings: Settings, source: str
) -> ChannelVolumes:
    *screening, exited, other = np.bincount(channels, volume, len(CHANNELS)).tolist()
    screened = sum(screening)
    treatment = {"ignore": "left out of the ratio", "screened": "screened", "exit": "unscreened"}
    note = (
        f"The Other channel's {other:,.0f} {pathway().units} are "
        f"{treatment[settings.other_channel]}."
    )
    screened += other * (settings.other_channel == "screened")
    exited += other * (settings.other_channel == "exit")
    if not screened + exited:
        raise InputError(f"{source}: Volume is 0 for the screening and exit channels alike.")
    return ChannelVolumes(screened, exited, source, (note,) if other else ())


def rows_of_port(checker: Checker, chosen: str | None) -> tuple[Mask | slice, str | None]:
    """The rows of the chosen port, or of the only one, and its code."""
    source, port = checker.table.source, chosen and canonical("port", chosen)
    if "port" not in checker.table.cells:
        return slice(None), port
    ports = checker.codes("port")
    checker.raise_problems()
    present = list(ports.categories)
    if port is None and len(present) > 1:
        raise InputError(f"{source} covers {listed(present)}. Choose one with --port.")
    if port is not None and port not in present:
        raise InputError(f"{source} has no rows for {port}. It covers {listed(present)}.")
    return (slice(None), present[0]) if len(present) == 1 else (np.asarray(ports == port), port)
