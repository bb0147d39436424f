import pandas as pd
import pytest
from helpers import read_json, run

from rprof import InputError
from rprof.io.channels import CHANNEL_LAYOUT, check_channel_volumes
from rprof.io.raw import RawTable
from rprof.settings.generate import Settings

CHANNELS = pd.DataFrame(
    {
        "Airport": ["SYD"] * 6 + ["MEL"],
        "Channel": ["Exit", "exit", "X-ray", "detector dogs", "MANUAL", "Other", "Exit"],
        "Volume": [30, 30, 10, 6, 4, 20, 500],
    }
)


def screened_share(**settings):
    table = RawTable.from_frame(CHANNELS, CHANNEL_LAYOUT, "maps")
    return check_channel_volumes(table, Settings(**settings)).screened_share


def test_options_override_the_settings_file(folder):
    text = 'pax_per_day = 3\nyears = 3\nlegacy = true\nmetric = "hit-rate"\ndrop = ["gender"]'
    (folder / "rprof.toml").write_text(text, encoding="utf-8-sig")
    run("generate", "-C", folder, "--screen-rate", 0.2, "--no-legacy")
    used = read_json(folder / "output_data/run.json")["settings"]
    expected = {"pax_per_day": None, "screen_rate": 0.2, "years": 3, "legacy": False}
    assert used == used | expected | {"metric": "hit_rate", "drop": ["gender"]}


@pytest.mark.parametrize(("other", "share"), [("ignore", 0.25), ("screened", 0.4), ("exit", 0.2)])
def test_the_other_channel(other, share):
    assert screened_share(port="syd", other_channel=other) == share


@pytest.mark.parametrize(
    ("port", "message"), [(None, "Choose one with --port"), ("ADL", "no rows")]
)
def test_several_airports_need_a_chosen_port(port, message):
    with pytest.raises(InputError, match=message):
        screened_share(port=port)
