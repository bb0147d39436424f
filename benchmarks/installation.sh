#!/usr/bin/env bash
# Installs rprof with pip outside the checkout, three ways, and runs it there.
#
#   python3 run.py bash benchmarks/installation.sh PYTHON BIN_OF_AN_R_BEFORE_4.5
#
# PYTHON is a full path. The git install takes the last commit.
set -euo pipefail
python=$1 old_r=$2
unset RPROF_LAUNCHER PYTHONPATH
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# A PATH with the compiler and git, but no R.
mkdir tools
for program in /usr/bin/*; do
  case ${program##*/} in R | Rscript) ;; *) ln -s "$program" tools/ ;; esac
done
# run.py's R, without the rprof that is beside it.
new_r=$work/new-r
mkdir "$new_r"
ln -s "$(command -v R)" "$(command -v Rscript)" "$new_r"
install() {
  "$python" -m venv "$1"
  PATH=$2 "$1/bin/pip" install --quiet --no-cache-dir --no-compile "$3" 2>"$1.log" || { cat "$1.log"; exit 1; }
}

# rprof.R, in an R that has no rprof on its PATH.
from_r() {
  (cd "$1" && PATH=$2:$work/tools Rscript -e 'source("rprof.R")' \
    -e 'cohorts <- rprof_generate(read.csv("input_data/train_data.csv"), screen_rate = 0.1)' \
    -e 'scored <- rprof_score(cohorts, draft = TRUE)' \
    -e 'stopifnot(all.equal(scored$risk, cohorts$risk), inherits(rprof_model(), "glmerMod"))')
}

echo "== A wheel, with no R"
"$python" -m pip wheel --quiet --no-deps "$root"
RPY2_CFFI_MODE=ABI install wheel "$work/tools" "$(ls rprof-*.whl)"
(
  PATH=$work/wheel/bin:$work/tools
  rprof --help >/dev/null
  rprof r-scripts -C scripts
  rprof simulate -C bare --size tiny --visa
  rprof score bare/input_data/test_data.csv -o scored.csv --profile "$root/tests/formats/1/models/profile.json" 2>&1 | tee score.log
  for command in "generate --screen-rate 0.1" compare demo doctor; do
    if (cd bare && rprof $command >log 2>&1); then exit 1; fi
    grep -q "python3 run.py" bare/log
    if grep -q Traceback bare/log; then exit 1; fi
  done
  cat bare/log
  cp -r "$root/tests/formats/1/models" bare
  (cd bare && rprof rules && rprof cutoff && rprof report) >/dev/null
  rprof prepare -q -C bare/rprof-demo >/dev/null
  rprof alerts -q -C bare/rprof-demo >/dev/null
)

echo "== The same wheel, with an R 4.5 that is installed afterwards"
PATH=$work/wheel/bin:$new_r:$work/tools rprof demo -q -C new --size tiny
wheel/bin/rprof r-scripts -C new --caller-only
from_r new "$new_r"

echo "== A git URL, with an older R"
install git "$old_r:$work/tools" "rprof[old-r] @ git+file://localhost$root"
(
  PATH=$work/git/bin:$old_r:$work/tools
  rprof doctor
  rprof demo -q -C old --size tiny
  rprof r-scripts -C old
  cd old
  for script in "profile_generation.R screen.rate=0.1" determine_cutoff.R "compare_models.R models=glmer" update_alerts.R; do
    Rscript $script >r.log 2>&1 || { cat r.log; exit 1; }
  done
  rprof parity . -q | grep -E "PASS|FAIL"
)
from_r old "$old_r"
echo "All three work."
