"""Biosecurity risk profiles for arriving air passengers.

    import rprof

    port = rprof.simulate("small", seed=1)
    result = rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1)
    print(result.summary())

Names load on first use, so importing rprof is instant and does not start R.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from rprof.api import audit as audit
    from rprof.api import compare as compare
    from rprof.api import cutoff as cutoff
    from rprof.api import explain as explain
    from rprof.api import folder_parity as folder_parity
    from rprof.api import generate as generate
    from rprof.api import load_profile as load_profile
    from rprof.api import parity as parity
    from rprof.api import prepare as prepare
    from rprof.api import rule_changes as rule_changes
    from rprof.api import rules as rules
    from rprof.api import save as save
    from rprof.api import score as score
    from rprof.api import study as study
    from rprof.errors import FitError as FitError
    from rprof.errors import InputError as InputError
    from rprof.errors import OutputError as OutputError
    from rprof.errors import RError as RError
    from rprof.errors import RprofError as RprofError
    from rprof.errors import SettingsError as SettingsError
    from rprof.synthetic.extracts import simulate_extracts as simulate_extracts
    from rprof.synthetic.port import simulate as simulate
    from rprof.workflows.doctor import doctor as doctor

_PUBLIC = {
    "rprof.api": (
        "generate",
        "parity",
        "prepare",
        "save",
        "alerts",
        "cutoff",
        "explain",
        "folder_parity",
        "load_profile",
        "rule_changes",
        "rules",
        "score",
        "compare",
        "study",
        "audit",
    ),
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
    "rprof.workflows.doctor": ("doctor",),
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rprof' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
