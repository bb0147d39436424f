"""Pathway infestation rates from consignment inspections (Trouvé and Robinson).

    from rprof import infestation

    result = infestation.estimate(infestation.simulate_consignments(seed=1))
    print(result.summary())

Names load on first use, and only `estimate` starts R.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rprof.commands.infestation.allocation import allocate as allocate
    from rprof.commands.infestation.equations import taylor_mean as taylor_mean
    from rprof.commands.infestation.estimation import estimate as estimate
    from rprof.commands.infestation.experiment import Experiment as Experiment
    from rprof.commands.infestation.experiment import simulate as simulate
    from rprof.commands.infestation.plan import Allocation as Allocation
    from rprof.commands.infestation.quadrature import mean_rate as mean_rate
    from rprof.commands.infestation.result import Estimates as Estimates
    from rprof.commands.infestation.sampling import Leakage as Leakage
    from rprof.commands.infestation.sampling import SamplePlan as SamplePlan
    from rprof.commands.infestation.sampling import leakage as leakage
    from rprof.commands.infestation.sampling import sample_size as sample_size
    from rprof.commands.infestation.simulated_records import (
        simulate_consignments as simulate_consignments,
    )

_HOMES = {
    "estimate": "rprof.commands.infestation.estimation",
    "Estimates": "rprof.commands.infestation.result",
    "allocate": "rprof.commands.infestation.allocation",
    "Allocation": "rprof.commands.infestation.plan",
    "simulate": "rprof.commands.infestation.experiment",
    "Experiment": "rprof.commands.infestation.experiment",
    "sample_size": "rprof.commands.infestation.sampling",
    "SamplePlan": "rprof.commands.infestation.sampling",
    "leakage": "rprof.commands.infestation.sampling",
    "Leakage": "rprof.commands.infestation.sampling",
    "mean_rate": "rprof.commands.infestation.quadrature",
    "taylor_mean": "rprof.commands.infestation.equations",
    "simulate_consignments": "rprof.commands.infestation.simulated_records",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
