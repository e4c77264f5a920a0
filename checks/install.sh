#!/usr/bin/env bash
# Installs the committed source in each documented way, outside the checkout, and runs the main job with each.
# Usage: checks/install.sh [--debug], where --debug builds without optimisation, which is quicker.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export CARGO_TARGET_DIR=$scratch/target
if [ "${1:-}" = --debug ]; then export CARGO_PROFILE_RELEASE_OPT_LEVEL=0; fi
git clone --quiet "$repository" source
cp source/examples/jumping-jacks.csv take.csv

echo "== cargo install --git"
cargo install --quiet --locked --git "file://$scratch/source" --root from-git posewright-cli
from-git/bin/posewright repair take.csv -o git.bvh --report git.html

echo "== The crates that cargo package makes"
(cd source && cargo package --quiet --locked --no-verify)
mkdir crates
echo "[patch.crates-io]" >patch.toml
for crate in target/package/*.crate; do
  tar -xzf "$crate" -C crates
  name=$(basename "$crate" .crate)
  echo "${name%-*} = { path = \"$scratch/crates/$name\" }" >>patch.toml
done
cargo install --quiet --config "$scratch/patch.toml" --path crates/posewright-cli-* --root from-crates
from-crates/bin/posewright repair take.csv -o crates.bvh
cmp git.bvh crates.bvh

main_job='import posewright, sys; posewright.repair(posewright.load("take.csv")).save(sys.argv[1])'
echo "== pip install from git"
python3 -m venv from-pip
from-pip/bin/pip install --quiet "git+file://$scratch/source#subdirectory=python"
from-pip/bin/python -c "$main_job" pip.bvh
cmp git.bvh pip.bvh

echo "== A wheel"
from-pip/bin/pip wheel --quiet --no-deps --wheel-dir wheels ./source/python
python3 -m venv from-wheel
from-wheel/bin/pip install --quiet wheels/*.whl
from-wheel/bin/python -c "$main_job" wheel.bvh
cmp git.bvh wheel.bvh
echo "All four give the same file."
