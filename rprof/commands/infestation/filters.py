"""The filters of §2.4.2, with an account of what they drop."""

import numpy as np
import pandas as pd

from rprof.commands.infestation.consignments import Consignments
from rprof.commands.infestation.settings import InfestationSettings
from rprof.errors import InputError, listed


def apply_filters(
    records: Consignments, settings: InfestationSettings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The samples that are kept, and how many each filter dropped from each pathway."""
    samples = records.samples
    least, most = settings.min_sampled or 1, settings.max_sampled or np.inf
    fewest = settings.min_consignments or 1
    sized = samples["consignments"] * samples["sampled"].between(least, most)
    tests = {
        f"a sample under {least:,} units": samples["sampled"] < least,
        f"a sample over {most:,} units": samples["sampled"] > most,
        f"a pathway with under {fewest:,} consignments": (
            sized.groupby(samples["pathway"]).transform("sum") < fewest
        ),
    }
    reason = np.select(list(tests.values()), list(tests), "")
    dropped = samples.assign(reason=reason, failed=samples["failed"] * samples["consignments"])[
        reason != ""
    ]
    if len(dropped) == len(samples):
        reasons = listed(np.unique(reason))
        raise InputError(f"{records.source}: the filters drop every consignment, for {reasons}.")
    account = dropped.groupby(["pathway", "reason"])[["consignments", "failed"]].sum()
    return samples[reason == ""], account.astype(np.int64).reset_index().astype({"pathway": "str"})
