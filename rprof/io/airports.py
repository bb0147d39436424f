"""The country of each origin airport."""

from collections.abc import Iterable

from rprof.io.checks import Checker
from rprof.io.layout import Layout
from rprof.io.raw import RawTable

AIRPORT_LAYOUT = Layout(
    ["iata", "country"],
    aliases={"iata": ("IATA code", "Code", "Airport")},
    unheaded=("id", "name", "city", "country", "iata", "icao"),  # OpenFlights' airports.dat
)


def check_airports(table: RawTable) -> dict[str, str]:
    """Public lists have airports with no code, which are passed over."""
    checker = Checker(table, totals=False)
    checker.raise_malformed()
    codes, countries = table.cells["iata"].texts(), table.cells["country"].texts()
    pairs = zip(codes, countries, strict=True)
    return {code.upper(): name for code, name in pairs if code.isalnum() and name}


def countries_of(airports: Iterable[str], overrides: dict[str, str]) -> dict[str, str]:
    """Names by IATA code. An airport that nobody lists gets a blank."""
    import airportsdata
    import pycountry

    known = airportsdata.load("IATA")

    def name(code: str) -> str:
        country = pycountry.countries.get(alpha_2=known[code]["country"]) if code in known else None
        return str(getattr(country, "common_name", country.name)) if country else ""

    return {code: overrides.get(code) or name(code) for code in airports}
