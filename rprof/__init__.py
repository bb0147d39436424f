"""Biosecurity risk profiles for arriving air passengers.

    import rprof

    port = rprof.simulate("small", seed=1)
    result = rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1)
    print(result.summary())

Names load on first use, so importing rprof is instant and does not start R.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from rprof.api.evidence import alerts as alerts
    from rprof.api.evidence import audit as audit
    from rprof.api.evidence import compare as compare
    from rprof.api.evidence import parity as parity
    from rprof.api.evidence import study as study
    from rprof.api.folders import folder_parity as folder_parity
    from rprof.api.folders import load_profile as load_profile
    from rprof.api.folders import report as report
    from rprof.api.folders import run as run
    from rprof.api.folders import save as save
    from rprof.api.profiles import cutoff as cutoff
    from rprof.api.profiles import explain as explain
    from rprof.api.profiles import generate as generate
    from rprof.api.profiles import prepare as prepare
    from rprof.api.profiles import rule_changes as rule_changes
    from rprof.api.profiles import rules as rules
    from rprof.api.profiles import score as score
    from rprof.commands.doctor.job import doctor as doctor
    from rprof.errors import FitError as FitError
    from rprof.errors import InputError as InputError
    from rprof.errors import OutputError as OutputError
    from rprof.errors import RError as RError
    from rprof.errors import RprofError as RprofError
    from rprof.errors import SettingsError as SettingsError
    from rprof.synthetic.extracts import simulate_extracts as simulate_extracts
    from rprof.synthetic.port import simulate as simulate

_PUBLIC = {
    "rprof.api.profiles": (
        "prepare",
        "generate",
        "score",
        "explain",
        "rules",
        "rule_changes",
        "cutoff",
    ),
    "rprof.api.evidence": ("compare", "study", "audit", "alerts", "parity"),
    "rprof.api.folders": ("run", "report", "save", "load_profile", "folder_parity"),
    "rprof.errors": (
        "FitError",
        "InputError",
        "OutputError",
        "RError",
        "RprofError",
        "SettingsError",
    ),
    "rprof.synthetic.extracts": ("simulate_extracts",),
    "rprof.synthetic.port": ("simulate",),
    "rprof.commands.doctor.job": ("doctor",),
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "infestation":
        return import_module("rprof.infestation")
    if name not in _HOMES:
        raise AttributeError(f"module 'rprof' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "infestation", "__version__"]
