"""Compares the markers that Posewright reads from C3D files with those that ezc3d reads.

    python checks/c3d.py --bin target/release/posewright DATA_FOLDER

It checks every .c3d under the folder, and files that ezc3d writes. It exits with 1 on a mismatch.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import ezc3d
import numpy as np
from numpy.typing import NDArray

METRES = {"mm": 0.001, "cm": 0.01, "m": 1.0}
# The CSV has six decimals, and positions pass through 32-bit floats.
TOLERANCE_METRES = 2e-6
TOLERANCE_SECONDS = 1e-6
# ezc3d writes longer files but reads back only this many frames, so those are compared with what it was given.
EZC3D_MOST_FRAMES = 65_535


@dataclass(frozen=True)
class Markers:
    """Names without their subjects, seconds, and metres as (frames, markers, 3) with NaN in gaps."""

    names: list[str]
    times: NDArray[np.float64]
    positions: NDArray[np.float64]


@dataclass(frozen=True)
class Case:
    """A file for ezc3d to write."""

    name: str
    markers: int = 5
    frames: int = 40
    unit: str = "mm"
    rate: float = 100
    channels: int = 0
    first_frame: int = 0


CASES = [
    Case("plain"),
    Case("metres", unit="m", rate=59.5),
    Case("analog", unit="cm", channels=7),
    Case("cropped", first_frame=300),
    Case("300-markers", markers=300),
    Case("70000-frames", markers=3, frames=70_000),
]


def own_name(label: str) -> str:
    return label.rpartition(":")[2]


def write(case: Case, path: Path) -> Markers:
    random = np.random.default_rng(0)
    points = np.ones((4, case.markers, case.frames))
    points[:3] = random.uniform(-2, 2, points[:3].shape) / METRES[case.unit]
    points[:3, 1, 10:20] = np.nan
    names = [f"M{marker}" for marker in range(case.markers)]
    file = ezc3d.c3d()
    file["header"]["points"]["first_frame"] = case.first_frame
    file["parameters"]["POINT"]["RATE"]["value"] = [case.rate]
    file["parameters"]["POINT"]["UNITS"]["value"] = [case.unit]
    file["parameters"]["POINT"]["LABELS"]["value"] = names
    file["data"]["points"] = points
    if case.channels:
        file["parameters"]["ANALOG"]["RATE"]["value"] = [10 * case.rate]
        file["parameters"]["ANALOG"]["LABELS"]["value"] = [f"A{channel}" for channel in range(case.channels)]
        file["data"]["analogs"] = random.normal(size=(1, case.channels, 10 * case.frames))
    file.write(str(path))
    times = (case.first_frame + np.arange(case.frames, dtype=np.float64)) / case.rate
    return Markers(names, times, points[:3].T * METRES[case.unit])


def theirs(path: Path) -> Markers:
    file = ezc3d.c3d(str(path))
    point, header = file["parameters"]["POINT"], file["header"]["points"]
    positions = file["data"]["points"][:3].T * METRES[point["UNITS"]["value"][0]]
    labels = [label for key in sorted(point) if key.startswith("LABELS") for label in point[key]["value"]]
    times = (header["first_frame"] + np.arange(len(positions), dtype=np.float64)) / header["frame_rate"]
    return Markers([own_name(label) for label in labels[: positions.shape[1]]], times, positions)


def ours(binary: Path, path: Path, out: Path) -> Markers:
    command = [str(binary), "convert", str(path), "-o", str(out), "--layout", "none"]
    subprocess.run(command, check=True, capture_output=True, text=True)
    with out.open(encoding="utf-8", newline="") as table:
        rows = csv.reader(table)
        names = [own_name(cell.removesuffix(".x")) for cell in next(rows)[1::3]]
        values = np.array([np.array([cell or "nan" for cell in row], dtype=np.float64) for row in rows])
    return Markers(names, values[:, 0], values[:, 1:].reshape(len(values), -1, 3))


def mismatch(got: Markers, wanted: Markers) -> str | None:
    if got.positions.shape != wanted.positions.shape:
        return f"the shape is {got.positions.shape}, not {wanted.positions.shape}"
    if got.names != wanted.names:
        return "the names differ"
    if np.abs(got.times - wanted.times).max() > TOLERANCE_SECONDS:
        return "the times differ"
    if not np.array_equal(np.isnan(got.positions), np.isnan(wanted.positions)):
        return "the gaps differ"
    error = np.nanmax(np.abs(got.positions - wanted.positions))
    return f"positions differ by {error:.2g} m" if error > TOLERANCE_METRES else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, required=True, help="the posewright program")
    parser.add_argument("data", type=Path, help="a folder with .c3d files, at any depth")
    arguments = parser.parse_args()
    paths = sorted(arguments.data.rglob("*.c3d"))
    if not paths:
        parser.error(f"there is no .c3d file under {arguments.data}")

    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        references = {path: theirs(path) for path in paths}
        for case in CASES:
            path = Path(scratch, f"{case.name}.c3d")
            given = write(case, path)
            references[path] = given if case.frames > EZC3D_MOST_FRAMES else theirs(path)
        for path, wanted in references.items():
            try:
                problem = mismatch(ours(arguments.bin.resolve(), path, Path(scratch, "out.csv")), wanted)
            except subprocess.CalledProcessError as refusal:
                problem = f"refused: {refusal.stderr.strip()}"
            print(f"{path.name}: {problem or 'the same'}")
            failed |= problem is not None
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
