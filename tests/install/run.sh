#!/usr/bin/env bash
# Installs a wheel, and then the last commit through git, and uses each from an empty folder
# with the environment not activated.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PIP_DISABLE_PIP_VERSION_CHECK=1 CMAKE_BUILD_PARALLEL_LEVEL=${CORES:-2}

pip() { "$work/venv/bin/python" -m pip --quiet "$@"; }
genewinnow() { env -i HOME="$work/home" PATH=/usr/bin:/bin "$work/venv/bin/genewinnow" "$@"; }
quietly() { "$@" &>"$work/log" || { tail -n 60 "$work/log"; echo "FAILED: $*"; exit 1; }; }

use_from_empty_folder() {
    mkdir "$work/$1" && cd "$work/$1"
    genewinnow doctor
    quietly genewinnow init project --matrix "$work/matrix.tsv" --clinical "$work/clinical.tsv"
    test -s project/config/config.yaml
    quietly genewinnow run --dry-run --cores 1 # the demo's config travels with the package
    quietly genewinnow run --profile local --configfile "$checkout/tests/tiny.yaml"
    test -s results/report.html
    test -x "$work"/venv/lib/*/site-packages/genewinnow/_bundled/workflow/profiles/pbs/status.sh
}

mkdir "$work/home"
printf 'probe\ta\tb\np1\t1\t2\n' >"$work/matrix.tsv"
printf 'id\ttime\tevent\na\t1\t1\nb\t11\t0\n' >"$work/clinical.tsv"
"$checkout/.venv/bin/python" -m venv "$work/venv"

echo "A wheel, in an environment with only the dependencies that it declares"
pip wheel --no-deps --wheel-dir "$work" --config-settings build-dir="$work/build" "$checkout"
pip install --constraint "$checkout/envs/requirements.txt" "$work"/genewinnow-*.whl
use_from_empty_folder "from a wheel"

echo "pip install git+file://, with the lowest versions that it allows"
pip uninstall --yes genewinnow
"$work/venv/bin/python" "$checkout/tests/install/lowest.py" >"$work/lowest.txt"
pip install --constraint "$work/lowest.txt" "git+file://$checkout"
use_from_empty_folder "from git"
echo "Both installs work."
