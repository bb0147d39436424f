"""The models that `--model` can name. Listing them imports nothing heavy."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rprof.models.rate_model import RateModel

MODELS = {
    "glmer": "rprof.models.glmer:Glmer",
    "glm": "rprof.models.glm:Glm",
    "linked": "rprof.models.linked:Linked",
    "adaptive": "rprof.models.adaptive:Adaptive",
}


def model_named(name: str, *, legacy: bool = False, optimizer: str = "auto") -> "RateModel":
    model: RateModel = resolve_name(MODELS[name])(legacy=legacy, optimizer=optimizer)
    return model
