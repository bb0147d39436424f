"""The sizes of port that can be simulated."""

from dataclasses import dataclass

YEARS = 3
WORLDS = ("plain", "uneven", "curved", "pockets")


@dataclass(frozen=True)
class PortSize:
    """What a simulated port is drawn to match, over three years."""

    cohorts: int
    passengers: int
    flights: int
    citizenships: int
    surveys: int
    screened_share: float
    finds: int


# Cohorts, passengers, surveys, screening and finds at the named ports follow Tables 3.5 and 6.1
# of the report. It counts flights and citizenships only for Sydney; the others are ours.
SIZES = {
    "tiny": PortSize(2_500, 30_000, 6, 10, 3_000, 0.20, 200),
    "small": PortSize(8_000, 150_000, 12, 30, 5_000, 0.18, 800),
    "adelaide": PortSize(46_642, 1_441_930, 24, 130, 7_659, 0.210, 8_166),
    "brisbane": PortSize(261_057, 8_615_877, 110, 180, 21_496, 0.169, 18_312),
    "sydney": PortSize(644_698, 24_741_827, 240, 200, 55_908, 0.126, 55_134),
    "sydney-x10": PortSize(6_446_980, 247_418_270, 2_400, 200, 559_080, 0.126, 551_340),
}
