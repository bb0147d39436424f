"""Rewrite the frozen outputs with the R script. Do so only when the method is meant to change.

python3 run.py python tests/frozen/refresh.py
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
SCRIPT = HERE.parent.parent / "r_scripts" / "profile_generation.R"
RUNS = {
    "default": [],
    "legacy": ["legacy=TRUE", "convergence=tight"],
    "stock": ["legacy=TRUE"],
}
VERSIONS = 'cat(R.version.string, "with lme4", format(packageVersion("lme4")), "\\n", sep = " ")'

for name, settings in RUNS.items():
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(HERE / "input_data", Path(folder, "input_data"))
        command = ["Rscript", "--vanilla", SCRIPT, "n.pax.toscreen=15", *settings]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        (HERE / name).mkdir(exist_ok=True)
        for file in ("full_train_data.csv", "r_settings.csv"):
            shutil.copy(Path(folder, "output_data", file), HERE / name)
(HERE / "made_with.txt").write_text(
    subprocess.check_output(["Rscript", "-e", VERSIONS], text=True).strip() + "\n"
)
