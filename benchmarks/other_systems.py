"""Solve the environment for Linux, Windows and macOS, as run.py would there. It installs nothing.

    python3 run.py python benchmarks/other_systems.py

It needs the network, and exits with 1 if an environment has no solution.
"""

import asyncio
import sys
import tempfile
from datetime import datetime
from pathlib import Path

import rattler
from rattler.exceptions import SolverError

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import run

# For each of conda's platforms: Python's name for it, and the oldest system that is meant.
SYSTEMS = {
    "linux-64": ("linux", {"__unix": "0", "__linux": "5", "__glibc": "2.28"}),
    "win-64": ("win32", {"__win": "10"}),
    "osx-arm64": ("darwin", {"__unix": "0", "__osx": "13"}),
}


async def solves(platform: str, gateway: rattler.Gateway) -> bool:
    system, provided = SYSTEMS[platform]
    virtual = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in provided.items()
    ]
    records, specs = [], []
    for pins in (run.PINS, run.TEST_PINS):
        specs += run.pinned(pins, "dependencies", system)
        try:
            records = await rattler.solve(
                run.pinned(run.PINS, "channels"),
                specs,
                gateway=gateway,
                platforms=[platform, "noarch"],
                pinned_packages=records,
                virtual_packages=virtual,
                exclude_newer=datetime.fromisoformat(run.SOLVED_AS_OF),
                timestamp_policy="allow-missing",
            )
        except SolverError as error:
            print(f"{platform}, {pins.name}: {error}")
            return False
        print(f"{platform}, {pins.name}: {len(records)} packages")
    return True


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        index = rattler.Gateway(Path(cache))
        solved = [asyncio.run(solves(platform, index)) for platform in SYSTEMS]
    sys.exit(0 if all(solved) else 1)
