"""Kill each command at random moments, and run it on a disk that fills at random points.

    python3 run.py python benchmarks/interruptions.py [--times 5] [--small-disk DIR]

The outputs must be the old set or the new one. DIR is an empty file system of about 40 MB, such
as a tmpfs; without it the disk is not filled. It exits with 1 if any set is mixed.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from measure import SEED

from rprof.project.lock import settled

# Each differs from what the demo ran, so the new set can be told from the old.
COMMANDS = [
    "prepare --train 2016-07:2018-06",
    "generate --screen-rate 0.2 --legacy",
    "roster --draft --capacity-per-hour 2",
    "review --draft",
    "cutoff --screen-rate 0.3",
    "rules --unseen screen",
    "score input_data/train_data.csv --unseen averse",
    "compare --model ncr",
    "audit --unseen screen",
    "study survey-size --replicates 3 --cores 2",
    "alerts --top 3 --p-sigma 2",
    "infestation estimate --min-consignments 100",
    "infestation simulate --replicates 50",
    "report --unseen screen",
    "simulate --size tiny --overwrite",
]
TIMED = ("run.json",)  # it differs from one run to the next, so only whether it changed counts


def outputs(folder: Path) -> dict[str, bytes]:
    paths = (x for x in folder.rglob("*") if x.is_file() and not x.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def changes(now: dict[str, bytes], old: dict[str, bytes]) -> dict[str, object]:
    changed = (name for name in now.keys() | old.keys() if now.get(name) != old.get(name))
    varying = (*TIMED, "records/generate.json", ".Rdata")
    return {name: name in now if name.endswith(varying) else now.get(name) for name in changed}


def start(command: str, folder: Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["rprof", *command.split()],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )


def kill(command: str, folder: Path, seconds: float, rng: random.Random) -> None:
    """Half of the kills wait for the writing to begin, where there is most to go wrong."""
    with start(command, folder) as process:
        if rng.random() < 0.5:
            while process.poll() is None and not list(folder.glob("**/.new-*")):
                time.sleep(0.001)
            seconds = rng.choice([0.02, 0.1, 0.5])
        time.sleep(rng.uniform(0, seconds))
        with suppress(ProcessLookupError):
            os.killpg(
                process.pid, rng.choice([signal.SIGKILL] * 3 + [signal.SIGINT, signal.SIGTERM])
            )
        process.communicate()
    settled(folder)  # as the next command would


def fill(command: str, folder: Path, room: int) -> None:
    with (folder.parent / "filler").open("wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(folder).free - room)
    with start(command, folder) as process:
        message = process.communicate()[1].decode()
    (folder.parent / "filler").unlink()
    assert not process.returncode or "Error: Cannot write the outputs" in message, message
    assert not list(folder.rglob(".*")), "hidden files were left"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=5)
    parser.add_argument("--small-disk", type=Path)
    given, rng, tally = parser.parse_args(), random.Random(SEED), Counter[tuple[str, str]]()
    with tempfile.TemporaryDirectory() as scratch:
        source, work = Path(scratch, "demo"), (given.small_disk or Path(scratch)) / "work"
        subprocess.run(
            ["rprof", "demo", "-C", source, "--size", "tiny"], check=True, capture_output=True
        )
        old = outputs(source)
        for command in COMMANDS:
            shutil.copytree(source, work)
            began = time.perf_counter()
            subprocess.run(["rprof", *command.split()], cwd=work, check=True, capture_output=True)
            seconds, whole = time.perf_counter() - began, outputs(work)
            new = changes(whole, old)
            size = sum(len(whole.get(name, b"")) + 4096 for name in new)
            for how in ["killed"] * given.times + ["full disk"] * (3 * bool(given.small_disk)):
                shutil.rmtree(work)
                shutil.copytree(source, work)
                kill(command, work, seconds, rng) if how == "killed" else fill(
                    command, work, rng.randrange(size)
                )
                now = changes(outputs(work), old)
                tally[how, outcome := "old" if not now else "new" if now == new else "MIXED"] += 1
                if outcome == "MIXED":
                    print(f"{command}, {how}: {sorted(now)} changed, of {sorted(new)}")
            shutil.rmtree(work)
    for (how, outcome), count in sorted(tally.items()):
        print(f"{how}: the {outcome} set, {count} times")
    return any(outcome == "MIXED" for _, outcome in tally)


if __name__ == "__main__":
    sys.exit(main())
