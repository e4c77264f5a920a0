#!/usr/bin/env bash
# Installs the committed source in each documented way, outside the checkout, and turns the example video into a
# character with each. It needs maturin. Usage: checks/install.sh [release|git], by default both.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$scratch/target}
git clone --quiet "$repository" source
cp source/examples/dance.mp4 .

with_pip() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet "$2"
  "$1/bin/python" -c 'import posewright as pw
clip = pw.repair(pw.load("dance.mp4"))
clip.save("dance.glb")
assert pw.load_clip("dance.glb").duration > 5 and pw.check(clip).verdict != "unusable"'
  echo "$1: done"
}

if [ "${1:-release}" = release ]; then
  python3 source/tools/release.py
  ls -l source/dist
  python3 source/checks/jobs.py source/dist/*.tar.gz
  with_pip wheel source/dist/*.whl
fi
if [ "${1:-git}" = git ]; then
  cargo install --quiet --locked --git "file://$scratch/source" --root cargo posewright-cli
  python3 source/checks/jobs.py cargo/bin/posewright
  with_pip git "git+file://$scratch/source#subdirectory=python"
fi
