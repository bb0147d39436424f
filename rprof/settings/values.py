"""The types that a setting can have, each with the words that a mistake gets."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from annotated_types import GroupedMetadata, Interval
from pydantic import (
    AfterValidator,
    BeforeValidator,
    TypeAdapter,
    ValidationError,
    WrapValidator,
)

from rprof.errors import SettingsError
from rprof.names import header_key
from rprof.settings.checked import several


def must_be(expected: str, never: tuple[type, ...] = (bool, str)) -> WrapValidator:
    """Words for all that comes before it. pydantic would take true or "3" for a number."""

    def check(value: Any, convert: Any, info: Any) -> Any:
        with suppress(ValidationError):
            if not isinstance(value, never):
                return convert(value)
        raise SettingsError(f"{info.field_name or info.context} must be {expected}, not {value!r}.")

    return WrapValidator(check)


@dataclass(frozen=True)
class Between(GroupedMetadata):
    low: float
    high: float
    kind: str = "a whole number"

    def __iter__(self) -> Iterator[Any]:
        yield from Interval(ge=self.low, le=self.high)
        yield must_be(f"{self.kind} from {self.low:,.0f} to {self.high:,.0f}")


def checked(name: str, value: Any, kind: Any) -> Any:
    """Check a value that belongs to no group of settings, such as a function's argument."""
    return TypeAdapter(kind).validate_python(value, context=name)


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    return int(checked(name, value, Annotated[int, Between(low, high)]))


def _column(name: str) -> str:
    if not header_key(name):
        raise ValueError
    return name


ONE_OR_MORE = BeforeValidator(several)
AS_GIVEN = AfterValidator(tuple)
ASCENDING = AfterValidator(lambda values: tuple(sorted(set(values))))

Switch = Annotated[bool, must_be("true or false", never=(str,))]
Text = Annotated[str, must_be("text, in quotes", never=())]
Texts = Annotated[Sequence[Text], ONE_OR_MORE, AS_GIVEN]
Paths = Annotated[
    Sequence[Annotated[str, BeforeValidator(str)]],
    ONE_OR_MORE,
    AS_GIVEN,
]
Columns = Annotated[
    Sequence[Annotated[str, AfterValidator(_column)]],
    ONE_OR_MORE,
    AS_GIVEN,
    must_be("a list of names", never=()),
]
Positive = Annotated[float, Interval(gt=0, lt=1e12), must_be("a number above 0")]
NotNegative = Annotated[float, Interval(ge=0, lt=1e12), must_be("a number, 0 or above")]
Fraction = Annotated[Positive, Interval(le=1), must_be("a fraction, such as 0.1 for 10%")]
Fractions = Annotated[Sequence[Fraction], ONE_OR_MORE, ASCENDING]
Seed = Annotated[int, Between(0, 2**32 - 1)]
