"""The pins, the lock file and the direction of imports stay as documented."""

import ast
import json

from helpers import ROOT, rscript

# Each row may import only from the rows below it.
LAYERS = [
    {"cli", "api"},
    {"workflows"},
    {"reporting"},
    {"evaluation"},
    {"planning", "monitoring", "infestation", "extracts"},
    {"synthetic", "figures"},
    {"profiling"},
    {"models"},
    {"tables"},
    {"rbridge"},
    {"settings"},
]
DEPTH = {package: depth for depth, packages in enumerate(LAYERS) for package in packages}
SOLE_IMPORTERS = {"rpy2": "rbridge", "matplotlib": "figures", "click": "cli", "jinja2": "reporting"}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_renv_lock_records_the_installed_r_packages():
    lock = json.loads((ROOT / "renv.lock").read_text())
    locked = {name: entry["Version"] for name, entry in lock["Packages"].items()}
    names = ", ".join(f"'{name}'" for name in locked)
    code = f"cat(format(getRversion()), sapply(c({names}), packageDescription, fields = 'Version'))"
    assert rscript("-e", code).split() == [lock["R"]["Version"], *locked.values()]
    assert {"ggplot2", "lme4", "Matrix", "minqa", "lattice"} <= locked.keys()


def test_imports_point_one_way():
    wrong = []
    for path in (ROOT / "rprof").glob("*/*.py"):
        package = path.parent.name
        for top, *rest in imports_of(path):
            other = rest[0] if top == "rprof" and rest else package
            upward = other != package and DEPTH.get(other, len(LAYERS)) <= DEPTH[package]
            if upward or SOLE_IMPORTERS.get(top, package) != package:
                wrong.append(f"{package}/{path.name} imports {'.'.join([top, *rest])}")
    assert not wrong
