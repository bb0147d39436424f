#!/usr/bin/env bash
# Runs the half of rprof that needs no R in a Windows Python, under Wine.
#
#   python3 run.py bash benchmarks/wine.sh [FOLDER]
#
# Needs micromamba, and Debian's wine, wine64 and binutils-mingw-w64-x86-64.
# FOLDER keeps the Windows Python for next time.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=${1:-$(mktemp -d)}
[ $# -gt 0 ] || trap 'rm -rf "$work"' EXIT
mkdir -p "$work" && cd "$work" && work=$PWD
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml="
export LC_ALL=C.UTF-8
wheels=(python -m pip install -qq --no-compile --upgrade --target winpy/Lib/site-packages
  --platform win_amd64 --python-version 3.11 --only-binary :all:)

if [ ! -e winpy/bcryptprimitives.dll ]; then
  wine winecfg -v win10
  CONDA_OVERRIDE_WIN=10 micromamba create -qy --platform win-64 -p "$work/winpy" -c conda-forge python=3.11
  # pip judges "only on Windows" by the system that it runs on, so those are named.
  "${wheels[@]}" "$root" colorama packaging pywin32 tzdata "python-dateutil<3"
  # Wine 8 lacks the one function of Windows 10 that code built with Rust takes from this DLL.
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >random.def
  x86_64-w64-mingw32-as /dev/null -o empty.o
  x86_64-w64-mingw32-ld --shared -e 0 empty.o random.def -o winpy/bcryptprimitives.dll
fi
"${wheels[@]}" --no-deps "$root"

# R makes the profile here. The same commands then run on both systems, on copies of the folder.
rm -rf ports && mkdir ports
rprof demo -q -C ports/made --size tiny >/dev/null
rm -rf ports/made/models/history # so that each system adopts it for itself
wineserver --persistent=30 # or Wine starts afresh for every command
wine wineboot >/dev/null 2>&1 </dev/null
python "$root/benchmarks/wine_checks.py" "$work/winpy/python.exe" "$work/ports"
