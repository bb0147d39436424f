"""Biosecurity risk profiles for arriving air passengers.

    import rprof

    port = rprof.simulate("small", seed=1)
    result = rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1)
    print(result.summary())

Names load on first use, so importing rprof is instant and does not start R.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

__version__ = "0.3.0"


def __getattr__(name: str) -> Any:
    if name == "infestation":
        return import_module("rprof.infestation")
    # Python also asks here before it imports a module of the package, which must not load the API.
    if not find_spec(f"{__name__}.{name}"):
        api = import_module("rprof.api")
        if name == "__all__":
            return api.NAMES
        if name in api.NAMES:
            return api.public(name)
    raise AttributeError(f"module 'rprof' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "infestation", "__version__"]
