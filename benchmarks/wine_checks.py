"""The checks of wine.sh. Each command that needs no R must write what it writes on Linux."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]
PYTHON, PORTS = sys.argv[1], Path(sys.argv[2])
NAME = "Nouméa (été) Łódź"  # Ł is not in cp1252
LINUX, WINDOWS = PORTS / "linux" / NAME, PORTS / "windows" / NAME
COMMANDS = [
    "simulate -C other --raw --size tiny",
    "init -C other",
    "prepare -C other --port SYD --train 2015-07:2018-06 --test 2018-07:2019-06",
    "roster --draft --capacity-per-hour 2",
    "adopt --by 'Zoë Ł.' --from 2018-07-01",
    "history --verify",
    "score input_data/vol_data.csv",
    "score 'arrivées du jour.xlsx' -o 'résultat.csv'",
    "explain --flight ZA101 --citizenship XAA --gender F --age 30",
    "rules",
    "cutoff --screen-rate 0.2",
    "review",
    "alerts",
    "dismiss --by 'Zoë Ł.' --reason 'Déjà vu'",
    "infestation allocate --mean-sample 300",
    "infestation sample-size --rate 0.005",
    "infestation simulate --replicates 5",
    "report",
    "r-scripts",
    "completion bash",
]
VARIABLES = {name: x for name, x in os.environ.items() if not name.startswith(("PYTHON", "RPROF"))}
failures: list[str] = []


def start(*words: str) -> "subprocess.Popen[str]":
    """Its output is a pipe, so Python writes cp1252 to it, as it does under a scheduler."""
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    return subprocess.Popen(
        ["wine", PYTHON, *words],
        cwd=WINDOWS,
        env=VARIABLES,
        stderr=subprocess.STDOUT,
        encoding="cp1252",
        **pipes,
    )


def windows(*words: str) -> tuple[int, str]:
    with start(*words) as process:
        said = process.communicate(timeout=600)[0]
    return process.returncode, said


def check(name: str, passed: bool, detail: str = "") -> None:
    print("ok    " if passed else "FAILED", name, "" if passed else detail, flush=True)
    failures.extend([] if passed else [name])


def table(path: Path) -> pd.DataFrame:
    """Less what must differ: times, the slashes in paths, and hashes of files with line endings."""
    found = pd.read_csv(path).replace(r"\\", "/", regex=True)
    return found.drop(columns=["adopted_at", "dismissed_at", "sha256", "check"], errors="ignore")


def commands() -> None:
    for line in COMMANDS:
        words = ["-m", "rprof", *shlex.split(line)]
        subprocess.run([sys.executable, *words], cwd=LINUX, check=True, capture_output=True)
        status, said = windows(*words)
        check(line, status == 0, said)
    differing = []
    for path in (tables := sorted(LINUX.rglob("*.csv"))):
        try:
            ours, theirs = table(path), table(WINDOWS / path.relative_to(LINUX))
            pd.testing.assert_frame_equal(ours, theirs, rtol=1e-5)
        except (AssertionError, OSError) as error:
            differing.append(f"{path.name}: {str(error)[:300]}")
    check(f"{len(tables)} tables are as on Linux", not differing, "\n".join(differing))


def held_files() -> None:
    """Python, like Excel, opens a file so that nobody else can rename it."""
    hold = "import sys; f = open(sys.argv[1]); print(flush=True); sys.stdin.read()"
    for name, line in {
        "output_data/cutoffs.csv": "cutoff --screen-rate 0.3",
        "output_data/scores.csv": "score input_data/test_data.csv",
    }.items():
        before = {x: x.read_bytes() for x in WINDOWS.rglob("*") if x.is_file()}
        with start("-c", hold, name) as excel:
            assert excel.stdout
            excel.stdout.readline()
            status, said = windows("-m", "rprof", *line.split())
            after = {x: x.read_bytes() for x in WINDOWS.rglob("*") if x.is_file()}
            named = f"\\{Path(name).name})" in said and "Traceback" not in said
            check(
                f"{name} is open: named, and nothing changes",
                status == 1 and named and before == after,
                said,
            )
            with start("-m", "rprof", *line.split()) as command:
                waiting = (WINDOWS / ".rprof-complete", WINDOWS / "output_data/.next-scores.csv")
                while command.poll() is None and not any(x.exists() for x in waiting):
                    time.sleep(0.02)
                time.sleep(1)
                excel.communicate()
                said = command.communicate()[0]
            check(f"{name} is held for a second: it waits", command.returncode == 0, said)


def without_r() -> None:
    for line in ("generate", "doctor --report doctor.txt"):
        status, said = windows("-m", "rprof", *line.split())
        check(f"{line} says how to get R", status == 1 and "(none was found)" in said, said)
    check("the report names Windows", "Windows-10" in (WINDOWS / "doctor.txt").read_text("utf-8"))


def processes() -> None:
    check("the output is cp1252", "cp1252" in windows("-c", "import sys; print(sys.stdout)")[1])

    # R's worker must load DLLs while a thread waits for the next call.
    code = (
        "import threading, time; from rprof.models.rbridge import worker;"
        "calls, replies = worker.take_pipes();"
        "threading.Thread(target=calls.read, daemon=True).start(); time.sleep(1);"
        "import scipy.linalg, os; replies.write(b'loaded\\n'); replies.flush(); os._exit(0)"
    )
    with start("-c", code) as worker:
        assert worker.stdout
        check("R's worker loads DLLs as it waits", worker.stdout.readline() == "loaded\n")

    child = (
        "import sys, time; from rprof.processes import wait_for_parent; start = time.time();"
        "wait_for_parent(int(sys.argv[1])); print(time.time() - start > 1)"
    )
    parent = (
        "import os, subprocess, sys, time;"
        f"subprocess.Popen([sys.executable, '-c', {child!r}, str(os.getpid())], stdout=1);"
        "time.sleep(10)"
    )
    check("a worker notices its parent's end", (said := windows("-c", parent)[1]) == "True\n", said)

    # Ctrl-C comes once the command has started.
    slow = "import os, time; os.mkdir('started'); time.sleep(5); os._exit(3)"
    code = f"""
import os, runpy, signal, sys, threading, time
def press():
    while not os.path.exists("started"):
        time.sleep(0.1)
    signal.raise_signal(signal.SIGINT)
threading.Thread(target=press, daemon=True).start()
run = runpy.run_path({f"Z:{ROOT}/run.py"!r})
sys.exit(run["hand_over"]([sys.executable, "-c", {slow!r}], dict(os.environ)))
"""
    ending = windows("-c", code)
    check("run.py waits out Ctrl-C, and passes on the status", ending == (3, ""), str(ending))


if __name__ == "__main__":
    arrivals = pd.read_csv(PORTS / "made/input_data/vol_data.csv").head(50).assign(note="Łé")
    arrivals.to_excel(PORTS / "made/arrivées du jour.xlsx", index=False)
    for folder in (LINUX, WINDOWS):
        shutil.copytree(PORTS / "made", folder)
    for part in (commands, held_files, without_r, processes):
        part()
    sys.exit(f"{len(failures)} failed." if failures else 0)
