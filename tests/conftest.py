import shutil

import pytest
from browser import browser, opened  # noqa: F401 (fixtures)
from helpers import run, write_inputs
from hypothesis import settings

import rprof
from rprof.commands.demo.job import port_files
from rprof.commands.simulate.job import write_simulated
from rprof.project import files

settings.register_profile("rprof", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("rprof")


@pytest.fixture(scope="session")
def port():
    return rprof.simulate("tiny", seed=2)


@pytest.fixture(scope="session")
def result(port):
    return rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1, years=3)


@pytest.fixture
def file(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def folder(tmp_path, port):
    return write_inputs(tmp_path / "port", port.train_data, port.channel_volumes)


@pytest.fixture(scope="session")
def generated_once(tmp_path_factory, port):
    folder = write_inputs(tmp_path_factory.mktemp("port"), port.train_data, port.channel_volumes)
    return folder, run("generate", "-C", folder, "--pax-per-day", 3, "--years", 3)


@pytest.fixture
def generated(tmp_path, generated_once):
    """A folder that already holds a full set of outputs."""
    return shutil.copytree(generated_once[0], tmp_path / "port")


@pytest.fixture(scope="session")
def demo_once(tmp_path_factory):
    """The demo's port before its roster, its policy and its adoption."""
    (folder := tmp_path_factory.mktemp("demo") / "rprof-demo").mkdir()
    contents = port_files("tiny", seed=1)
    del contents[files.ROSTER], contents[files.POLICY]
    write_simulated(contents, folder, overwrite=False)
    return folder, run("run", "-C", folder).stdout


@pytest.fixture
def demo(tmp_path, demo_once):
    """A folder that has been through every step, and has only a draft."""
    return shutil.copytree(demo_once[0], tmp_path / "rprof-demo")


@pytest.fixture(scope="session")
def year_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("year") / "rprof-demo"
    return folder, run("demo", "-C", folder, "--size", "tiny").stdout


@pytest.fixture
def year(tmp_path, year_once):
    """The whole demo, with a policy and a roster's plan in force."""
    return shutil.copytree(year_once[0], tmp_path / "rprof-demo")
