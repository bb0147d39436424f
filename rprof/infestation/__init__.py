"""Pathway infestation rates from consignment inspections (Trouvé and Robinson).

    from rprof import infestation

    result = infestation.estimate(infestation.simulate_consignments(seed=1))
    print(result.summary())

Names load on first use, and only `estimate` starts R.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rprof.infestation.equations import taylor_mean as taylor_mean
    from rprof.infestation.estimation import estimate as estimate
    from rprof.infestation.experiment import Experiment as Experiment
    from rprof.infestation.experiment import simulate as simulate
    from rprof.infestation.quadrature import mean_rate as mean_rate
    from rprof.infestation.result import Estimates as Estimates
    from rprof.infestation.sampling import Leakage as Leakage
    from rprof.infestation.sampling import SamplePlan as SamplePlan
    from rprof.infestation.sampling import leakage as leakage
    from rprof.infestation.sampling import sample_size as sample_size
    from rprof.synthetic.consignments import simulate_consignments as simulate_consignments

_HOMES = {
    "estimate": ".estimation",
    "Estimates": ".result",
    "simulate": ".experiment",
    "Experiment": ".experiment",
    "sample_size": ".sampling",
    "SamplePlan": ".sampling",
    "leakage": ".sampling",
    "Leakage": ".sampling",
    "mean_rate": ".quadrature",
    "taylor_mean": ".equations",
    "simulate_consignments": "rprof.synthetic.consignments",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
