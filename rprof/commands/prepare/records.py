"""Record ids: which rows of the survey, or of the interceptions, are of one passenger."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rprof.arrays import Ints, Mask, SmallInts
from rprof.commands.prepare.ledger import RECORD_ID, Extract
from rprof.errors import InputError

# What an id may be unique within: it can start again at each port, or each month.
SCOPES: tuple[list[str], ...] = ([], ["port"], ["month"], ["port", "month"])
# One inspection may have a row for each thing found, and those rows may differ in these.
OF_THE_FIND = ["channel", "only", "Risk", "Declaration"]


class Match(NamedTuple):
    """The records that two files share, as a row from each, and whether the two agree."""

    first: Ints
    second: Ints
    agree: Mask
    alike: Mask  # the same passenger, whatever the port and month

    @property
    def one_numbering(self) -> bool:
        """Row numbers, and ids that start again in each file, mostly disagree."""
        return bool(2 * self.agree.sum() > len(self.agree))


@dataclass(frozen=True)
class Records:
    """Each row that has an id: its file, a key for its record, and hashes of what that says."""

    rows: pd.DataFrame

    @classmethod
    def of(cls, extract: Extract) -> "Records":
        if RECORD_ID not in extract.frame:
            return cls(pd.DataFrame(columns=["file", "key", "who", "says"], dtype=int))
        frame = extract.frame[(extract[RECORD_ID] >= 0) & (extract["month"] >= 0)]
        details = frame.drop(columns=RECORD_ID)
        of_the_find = OF_THE_FIND if extract.name == "interceptions" else []
        rows = pd.DataFrame({"file": extract.file_of(frame.index), "says": _hashed(details)})
        rows["who"] = _hashed(details.drop(columns=["port", "month", *of_the_find]))
        for scope in SCOPES:
            rows["key"] = _hashed(frame[[RECORD_ID, *scope]])
            distinct = rows[["file", "key", "who"]].join(frame[["port", "month"]]).drop_duplicates()
            clashes = distinct[distinct.duplicated(["file", "key"], keep=False)]
            # A numbering that starts again clashes all over. One or two clashes are mistakes.
            if len(clashes) <= min(4, len(rows) / 10):
                break
        wanted = clashes["key"].isin(clashes["key"][extract.undecided[clashes.index]])
        if wanted.any():
            one, other = clashes[wanted].sort_values(["file", "key"], kind="stable").index[:2]
            raise InputError(
                f"{extract.clash(one, other)} Mend one. If that column is not a record's id, name "
                "the one that is with --record-id, or give --record-id none."
            )
        kinds = rows.drop_duplicates()
        whole = kinds.groupby(["file", "key"])["says"].sum()  # all of an inspection's finds
        return cls(rows.drop(columns="says").join(whole, on=["file", "key"]))

    def match(self, first: int, second: int) -> Match:
        one, other = (self.rows[self.rows["file"] == file] for file in (first, second))
        pairs = one.reset_index().merge(other.reset_index(), on="key")
        agree, alike = ((pairs[f"{x}_x"] == pairs[f"{x}_y"]).to_numpy() for x in ("says", "who"))
        return Match(pairs["index_x"].to_numpy(), pairs["index_y"].to_numpy(), agree, alike)

    def cover(self, rows: SmallInts) -> bool:
        return bool(np.isin(rows, self.rows.index).all())

    def renumbered(self, first: SmallInts, second: SmallInts) -> bool:
        """Whether two sets of rows look like the same records, exported again under new ids."""
        fewer, more = sorted((self.rows.loc[first], self.rows.loc[second]), key=len)
        twins = fewer["says"].isin(more["says"]) & ~fewer["key"].isin(more["key"])
        return bool(twins.sum() >= max(3, len(fewer) / 2))

    def repeats(self, among: Mask) -> Ints:
        """Of the given rows, those whose record has an earlier one in the same file."""
        rows = self.rows[among[self.rows.index]]
        return rows.index[rows.duplicated(["file", "key"])].to_numpy()


def _hashed(frame: pd.DataFrame) -> pd.Series:
    return pd.util.hash_pandas_object(frame, index=False)
