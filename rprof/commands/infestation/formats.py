"""Rates as the summaries print them."""

import math


def percent(rate: float) -> str:
    """Three significant figures, since rates span many powers of ten. A dash for none."""
    if math.isnan(rate):
        return "-"
    if rate < 1e-7:
        return "<0.00001%" if rate else "0%"
    return f"{100 * rate:.{max(0, -math.floor(math.log10(rate * 1.0005)))}f}%"


def amount(number: float) -> str:
    """A whole number, unless it is under 100, when it has up to three figures."""
    return f"{number:,.0f}" if number >= 100 else f"{round(number, 3):.3g}"


def rate_or_bound(rate: float, low: float, high: float) -> str:
    if not math.isnan(rate) or (math.isnan(low) and math.isnan(high)):
        return percent(rate)
    return f"<{percent(high).lstrip('<')}" if math.isnan(low) else f"{percent(low)}+"


def interval(low: float, high: float) -> str:
    if math.isnan(low) or math.isnan(high):
        return "-" if math.isnan(low) else f"{percent(low)}+"
    return f"{percent(low)} to {percent(high)}"
