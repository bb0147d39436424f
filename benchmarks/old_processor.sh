#!/usr/bin/env bash
# Builds a profile on an emulated processor of 2008, which has no AVX. Needs Debian's qemu-user.
#
#   python3 run.py bash benchmarks/old_processor.sh
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE

# qemu does not follow a new process, so R's starts through this too.
printf '#!/bin/sh\nexec qemu-x86_64 -cpu Nehalem "%s" "$@"\n' "$(command -v python)" >old-python
chmod +x old-python
for folder in old new; do mkdir $folder && cp -r "$root/tests/frozen/input_data" $folder; done
rprof generate -q -C new --screen-rate 0.1 >/dev/null
./old-python - <<'END'
import os
import sys

import pandas as pd
from numpy._core._multiarray_umath import __cpu_features__ as features

from rprof.cli import cli

assert not features["AVX"] and not features["AVX2"]
sys.executable = os.path.abspath("old-python")
cli("generate -C old --screen-rate 0.1".split(), standalone_mode=False)
old, new = (pd.read_csv(f"{x}/output_data/full_train_data.csv") for x in ("old", "new"))
pd.testing.assert_frame_equal(old, new, rtol=1e-6)
print("Without AVX, the profile is the same.")
END
