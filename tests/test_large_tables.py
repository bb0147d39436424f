"""What only a long table reaches: several batches, shared spellings and wide keys."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rprof import InputError
from rprof.io import limits
from rprof.io.grouping import combinations
from rprof.io.layout import Layout
from rprof.io.reading import load
from rprof.io.writing import write_csv


@pytest.mark.parametrize("seed", range(4))
def test_a_long_table_is_written_as_the_csv_module_would(tmp_path, seed):
    random, rows = np.random.default_rng(seed), 40_000
    columns = {
        "small": random.integers(-128, 128, rows).astype(np.int8),
        "huge": random.integers(0, 3, rows) + 2**62,
        "wide": random.integers(-(10**9), 10**9, rows),
        "same": np.full(rows, 7),
        "whole": pd.array(random.integers(0, 3, rows), "Int64"),
        "gaps": pd.array(random.choice([1, 2, None], rows), "Int64"),
        "code": pd.Categorical(random.choice(["A,B", 'A"B', "NA", None], rows)),
        "side": pd.Categorical(random.choice(["F", "M"], rows)),
        "note": random.choice(["a\nb", "c", ""], rows),
    }
    frame = pd.DataFrame(columns)[random.permutation(list(columns))]
    cells = frame.astype(object).where(frame.notna(), "").to_numpy()
    csv.writer(expected := io.StringIO(), lineterminator="\n").writerows([frame.columns, *cells])
    write_csv(frame, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == expected.getvalue().encode()


@pytest.mark.parametrize("note", ["plain", '"two\nlines"'])
def test_a_file_of_many_batches_reads_back_equal(tmp_path, monkeypatch, note):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 512)
    rows = [(f"C{i * i % 701}", f"P{i}", "FM"[i % 3 > 0], note) for i in range(2000)]
    (path := tmp_path / "t.csv").write_text("\n".join(map(",".join, [("code", *"xyz"), *rows])))
    table = load(path, Layout(["code"], others=True), "table")
    assert table.cells["code"].values.is_unique
    assert table.verbatim().to_numpy().tolist() == [[*row[:3], note.strip('"')] for row in rows]


def test_a_stray_quote_loses_no_row_wherever_a_batch_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 128)
    for stray in range(39):
        rows = [f"C{i:02}," + '"' * (i == stray) + "x" for i in range(40)]
        (path := tmp_path / "t.csv").write_text("\n".join(["code,note", *rows, ""]))
        try:
            outcome = f"{len(load(path, Layout(['code']), 'table'))} rows"
        except InputError as error:
            outcome = str(error)
        assert outcome == "40 rows" or f"never closed on row {stray + 2}," in outcome


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([1, 50, 2**20, 2**30]), st.integers(1, 4), st.data())
def test_combinations_are_numbered_in_sorted_order(highest, width, data):
    rows = data.draw(st.lists(st.tuples(*[st.sampled_from([0, 1, highest])] * width), max_size=40))
    numbers, examples = combinations(np.array(rows, int).reshape(-1, width).T, len(rows))
    distinct = sorted(set(rows))
    assert numbers.tolist() == [distinct.index(row) for row in rows]
    assert [rows[example] for example in examples] == distinct
