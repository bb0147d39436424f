"""The pins, the lock file and the direction of imports stay as documented."""

import ast
import json
from fnmatch import fnmatch
from graphlib import TopologicalSorter
from importlib import import_module

import pytest
from helpers import ROOT, rscript

import rprof

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.glob("rprof/**/*.py")
}
# Each may import from its own layer and from those before it.
LAYERS = [
    "rprof errors arrays text names months pathway privacy processes sharing",
    "io settings models figures",
    "profiling",
    "project synthetic",
    "options sections command",
    "registry",
    "commands",
    "api cli infestation __main__",
]


def imports_of(module):
    """All of them, even inside a function or under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


@pytest.fixture(scope="module")
def imports():
    return {module: set(imports_of(module)) for module in MODULES}


def test_no_modules_import_each_other_in_a_cycle(imports):
    order = list(TopologicalSorter(imports).static_order())  # this raises on a cycle
    assert order.index("rprof.errors") < order.index("rprof.cli")


def test_imports_point_one_way(imports):
    layers = {part: number for number, parts in enumerate(LAYERS) for part in parts.split()}
    layer = {module: layers[module.split(".")[:2][-1]] for module in MODULES}
    pairs = ((module, other) for module in MODULES for other in imports[module] & MODULES.keys())
    assert [(module, other) for module, other in pairs if layer[other] > layer[module]] == []


@pytest.mark.parametrize(
    ("library", "places"),
    [
        ("rpy2", ["rprof.models.rbridge.worker"]),
        ("matplotlib", ["rprof.figures.*", "rprof.commands.*figures", "*.infestation.axes"]),
        ("jinja2", ["rprof.commands.report.page"]),
    ],
)
def test_only_the_expected_places_import(imports, library, places):
    users = [x for x in MODULES if library in (name.split(".")[0] for name in imports[x])]
    assert users
    assert [x for x in users if not any(fnmatch(x, place) for place in places)] == []


def test_editors_see_every_public_name():
    stub = ast.parse((ROOT / "rprof/__init__.pyi").read_text("utf-8"))
    lines = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    homes = {alias.asname: line.module for line in lines for alias in line.names}
    assert homes.keys() == {*rprof.__all__, "infestation"}
    for name, module in homes.items():
        assert getattr(import_module(module), name) is getattr(rprof, name)


def test_renv_lock_records_the_installed_r_packages():
    lock = json.loads((ROOT / "renv.lock").read_text())
    locked = {name: entry["Version"] for name, entry in lock["Packages"].items()}
    names = ", ".join(f"'{name}'" for name in locked)
    code = f"cat(format(getRversion()), sapply(c({names}), packageDescription, fields = 'Version'))"
    assert rscript("-e", code).split() == [lock["R"]["Version"], *locked.values()]
    assert {"ggplot2", "lme4", "Matrix", "minqa", "lattice"} <= locked.keys()
