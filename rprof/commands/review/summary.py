"""A review in words."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from rprof.commands.review.channels import ALIKE, ALL
from rprof.commands.review.estimate import FEWEST_FINDS
from rprof.errors import listed
from rprof.names import label
from rprof.pathway import pathway
from rprof.text import GLUE, bullets, titled_table, wrapped

NAMED = 3
WORTH_CHANGING = 0.02  # the narrowing below which a new plan is not worth its trouble
TOO_SMALL = "The survey is too small to say"


def summarise(
    basis: str,
    table: pd.DataFrame,
    months: pd.DataFrame | None,
    ports: pd.DataFrame | None,
    by_channel: pd.DataFrame | None,
    findings: Sequence[str],
    notes: Sequence[str],
) -> str:
    shown = (titled_table(*x) for x in tables(table, months, ports, by_channel).items())
    answer, detail, _ = leakage(table)
    blocks = [wrapped(basis), *shown, *bullets("Findings", findings), *bullets("Notes", notes)]
    return "\n\n".join([*blocks, wrapped(f"{answer}. {detail}")])


def tables(
    table: pd.DataFrame,
    months: pd.DataFrame | None,
    ports: pd.DataFrame | None,
    by_channel: pd.DataFrame | None,
) -> dict[str, pd.DataFrame]:
    """As text, by caption."""
    rows = []
    for row in table.itertuples():
        form = ".2%" if row.quantity == "approach_rate" else ",.0f"
        figures = _figure(row.promised, form), _figure(row.delivered, form), _limits(row, form)
        rows.append((str(row.quantity).replace("_", " "), *figures))
    caption = f"Promised against delivered, for {table['passengers'].iloc[0]:,} {pathway().units}"
    found = {
        caption: pd.DataFrame(rows, columns=["quantity", "promised", "delivered", "95% interval"])
    }
    for name, parts in (("month", months), ("port", ports)):
        if parts is not None:
            found[f"By {name}, with what was promised in brackets"] = _breakdown(parts, name)
    if by_channel is not None:
        own = by_channel[by_channel["band"].isin([ALL, ALIKE])].fillna({"note": ""})
        shares = [
            f"{_figure(x.effectiveness, '.0%')} {_limits(x, '.0%', '()')}"
            if x.note == ""
            else "too few to say"
            for x in own.itertuples()
        ]
        wide = own.assign(share=shares).pivot(index="channel", columns="band", values="share")
        found["The share of non-compliance that each channel finds"] = wide.reset_index()
    return found


def leakage(table: pd.DataFrame) -> tuple[str, str, str]:
    """The answer, its detail, and its tone."""
    row: Any = table.set_index("quantity").loc["leakage"]
    if pd.isna(row.delivered):
        return (
            TOO_SMALL,
            "A channel has too few surveys for any estimate of the leakage.",
            "caution",
        )
    if pd.isna(row.detectable):
        detail = f"It has under {FEWEST_FINDS} finds. The leakage could be {_limits(row, ',.0f')}."
        return TOO_SMALL, detail, "caution"
    promised, tone = (
        f"the {row.promised:,.0f} {'' if row.in_force else 'that would have been '}promised",
        "",
    )
    if row.promised < row.lower:
        verdict, tone = f"That is more than {promised}. ", "alarm" if row.in_force else "caution"
    elif row.promised > row.upper:
        verdict, tone = f"That is less than {promised}. ", "calm"
    else:
        verdict = f"That is within chance of {promised}. " * pd.notna(row.promised)
    detail = (
        f"The 95% interval is {row.lower:,.0f} to {row.upper:,.0f} non-compliant "
        f"{pathway().units}. {verdict}From one such period to the next, the survey would detect a "
        f"change of {row.detectable:,.0f} ({row.detectable / row.delivered:.0%}) or more."
    )
    return f"About {float(f'{row.delivered:.3g}'):,.0f} got through", detail, tone


def adherence(table: pd.DataFrame, *, in_force: bool) -> str:
    if table["screened_share"].isna().all():
        return f"{TOO_SMALL} whether officers screened those on the list."
    shares = " and ".join(
        f"{row.screened_share:.1%} {_limits(row, '.1%', '()')} of those {row.group}"
        for row in table.dropna().itertuples()
    )
    return f"Officers screened {shares}." + " They may not have had this list." * (not in_force)


def blind_spots(table: pd.DataFrame) -> str:
    if table.empty:
        return "No group has much expected leakage and almost no evidence."
    largest = (
        f"{label(str(row.characteristic))} {row.level} ({row.expected_leakage:,.0f} expected to "
        f"get through, {row.surveys:,} surveyed)"
        for row in table.head(NAMED).itertuples()
    )
    count = f"{len(table):,} blind spot{'s' * (len(table) > 1)}"
    return f"{count}, with too few screened or surveyed to show a change. First: {listed(largest)}."


def plan(table: pd.DataFrame, narrowing: float) -> str:
    if pd.isna(narrowing):
        return ""
    same = f"the same {table['planned_surveys'].sum():,} surveys"
    if narrowing < WORTH_CHANGING:
        change = f"{'narrow' if narrowing >= 0 else 'widen'} the interval by {abs(narrowing):.1%}"
        return f"There is little to gain from moving {same}: survey_plan.csv would {change}."
    gains = table.set_index(table.columns[0]).eval("planned_surveys - surveys")
    most = listed(
        f"{x}{GLUE}({n:+,})" for x, n in pd.Series(gains).nlargest(NAMED).items() if n > 0
    )
    return (
        f"Sharing out {same} as in survey_plan.csv would narrow the interval by {narrowing:.0%}. "
        f"The largest increases: {most}."
    )


def channels(table: pd.DataFrame) -> str:
    alike = table[table["band"] == ALIKE]
    known = alike[alike["note"] == ""]
    if len(known) < 2:
        return f"{TOO_SMALL} which channel finds most."
    pairs = [
        f"{a.channel} finds more than {b.channel}"
        for a in known.itertuples()
        for b in known[known["upper"] < a.lower].itertuples()
    ]
    verdict = listed(pairs) if pairs else "no channel is shown to find more than another"
    rest = alike.loc[alike["note"] != "", "channel"]
    return f"Like for like, {verdict}." + f" {TOO_SMALL} for {listed(rest)}." * (len(rest) > 0)


def _breakdown(parts: pd.DataFrame, name: str) -> pd.DataFrame:
    columns: dict[str, Any] = {name: parts[name].unique()}
    for quantity in ("screened", "finds", "leakage"):
        rows = list(parts[parts["quantity"] == quantity].itertuples())
        columns[quantity] = [
            f"{_figure(x.delivered, ',.0f')} ({_figure(x.promised, ',.0f')})" for x in rows
        ]
    return pd.DataFrame(columns | {"95% interval": [_limits(row, ",.0f") for row in rows]})


def _figure(value: Any, form: str) -> str:
    return "-" if pd.isna(value) else format(value, form)


def _limits(row: Any, form: str, brackets: Sequence[str] = ("", "")) -> str:
    if not row.lower < row.upper:
        return ""
    return f"{brackets[0]}{row.lower:{form}}{GLUE}to{GLUE}{row.upper:{form}}{brackets[1]}"
