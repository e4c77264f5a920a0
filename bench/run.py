"""Time Posewright beside its peers: one core, the same input, the same run. Exits with 1 if a ratio is missed.

DATA_FOLDER holds `takes/`, the BVH files that are timed, and `cmu/`, the BVH files of the search's library.
Needs bench/requirements.txt, and `assimp` from Debian's assimp-utils.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pybvh
import search
from measure import build, hardware, run_timed
from numpy.typing import NDArray
from pymotion.io.bvh import BVH
from pymotion.ops import skeleton

Floats = NDArray[np.float64]

OUR_PASSES = 15
PEER_PASSES = 3
# Two results are the same if they differ by less than this share of the longest bone, or this many radians.
SAME_PLACE = 1e-4
SAME_ANGLE = 1e-4


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    unit: str
    # In `unit` a second.
    their_rate: float
    our_rate: float
    target: int

    @property
    def ratio(self) -> float:
        return self.our_rate / self.their_rate

    def __str__(self) -> str:
        theirs, ours = (
            f"{rate:,.{0 if rate >= 100 else 1}f} {self.unit}/s" for rate in (self.their_rate, self.our_rate)
        )
        return f"| {self.work} | {self.peer} | {theirs} | {ours} | {self.ratio:.1f} | {self.target} |"


def least_seconds(job: Callable[[], object], passes: int = PEER_PASSES) -> float:
    def seconds() -> float:
        start = time.thread_time()
        job()
        return time.thread_time() - start

    return min(seconds() for _ in range(passes))


def time_rust(timer: Path, clip: Path, out: Path) -> dict[str, float]:
    """Our library and bvh_anim. Leaves `ours.bvh`, `humanoid.bvh` and `positions.f32` in `out`."""
    printed = subprocess.run([timer, clip, out, str(OUR_PASSES)], check=True, stdout=subprocess.PIPE, text=True).stdout
    return {name: float(seconds) for name, seconds in map(str.split, printed.splitlines())}


def time_pybvh(clip: Path, out: Path) -> dict[str, float]:
    """The two writers keep different decimals, so each is credited with its own bytes."""
    motion, theirs, ours = pybvh.read_bvh_file(clip), out / "theirs.bvh", out / "ours.bvh"
    seconds = least_seconds(lambda: pybvh.write_bvh_file(motion, theirs))
    before, after = (one.to_rotmat()[1] for one in (motion, pybvh.read_bvh_file(ours)))
    if not np.allclose(before, after, rtol=0, atol=SAME_ANGLE):
        sys.exit(f"{clip}: pybvh reads other rotations from our copy")
    return {"peer_write": seconds, "peer_written": theirs.stat().st_size / 1e6, "written": ours.stat().st_size / 1e6}


def read_with_pymotion(clip: Path) -> tuple[Floats, Floats, NDArray[np.int64], Floats]:
    """Local rotations, the root's positions, parents and offsets."""
    file = BVH()
    file.load(str(clip))
    rotations, translations, parents, offsets, *_ = file.get_data()
    return rotations, translations[:, 0], parents, offsets


def time_pymotion_forward(clip: Path, out: Path) -> dict[str, float]:
    """Forward kinematics counts at the fastest of the peer's two functions, in either precision."""
    rotations, root, parents, offsets = read_with_pymotion(clip)

    def forward(function: Callable[..., object], precision: type[np.generic]) -> float:
        arrays = [array.astype(precision) for array in (rotations, root, offsets)]
        return least_seconds(lambda: function(*arrays, parents))

    fastest = min(forward(way, kind) for way in (skeleton.fk, skeleton.fk_quat) for kind in (np.float32, np.float64))
    positions, _ = skeleton.fk_quat(rotations, root, offsets, parents)
    ours = np.fromfile(out / "positions.f32", "<f4").reshape(positions.shape)
    if np.abs(ours - positions).max() > SAME_PLACE * np.linalg.norm(offsets, axis=1).max():
        sys.exit(f"{clip}: our joint positions differ from pymotion's")
    return {"peer_forward": fastest, "frames": len(positions)}


def time_pymotion_solve(out: Path) -> dict[str, float]:
    rotations, _, parents, offsets = read_with_pymotion(out / "humanoid.bvh")
    centred, _ = skeleton.fk_quat(rotations, np.zeros(3), offsets, parents)
    return {"peer_solve": least_seconds(lambda: skeleton.from_root_positions(centred, parents, offsets), passes=1)}


def time_conversion(posewright: Path, clip: Path, out: Path) -> dict[str, float]:
    ours: list[str | Path] = [posewright, "convert", clip, "-o", out / "ours.glb"]
    theirs: list[str | Path] = ["assimp", "export", clip, out / "theirs.glb", "-fglb2"]
    return {
        "convert": min(run_timed(ours) for _ in range(OUR_PASSES)),
        "peer_convert": min(run_timed(theirs) for _ in range(OUR_PASSES)),
    }


def clip_rows(clips: list[Path], programs: dict[str, Path]) -> list[Row]:
    sums: Counter[str] = Counter()
    for clip in clips:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder)
            sums.update(time_rust(programs["posewright-timer"], clip, out))
            sums.update(time_pybvh(clip, out) | time_pymotion_forward(clip, out) | time_pymotion_solve(out))
            sums.update(time_conversion(programs["posewright"], clip, out))
    megabytes, frames = sum(clip.stat().st_size for clip in clips) / 1e6, sums["frames"]
    print(f"{len(clips)} clips, {frames:,} frames, {megabytes:.1f} MB, on one core of {hardware()}.\n")

    def rates(job: str, theirs: float, ours: float) -> tuple[float, float]:
        return theirs / sums[f"peer_{job}"], ours / sums[job]

    return [
        Row("Read a BVH", "bvh_anim", "MB", *rates("read", megabytes, megabytes), 3),
        Row("Write a BVH", "pybvh", "MB", *rates("write", sums["peer_written"], sums["written"]), 15),
        Row("BVH to GLB, whole process", "assimp", "MB", *rates("convert", megabytes, megabytes), 5),
        Row("Forward kinematics", "upc-pymotion", "frames", *rates("forward", frames, frames), 20),
        Row("Positions to rotations", "upc-pymotion", "frames", *rates("solve", frames, frames), 20),
    ]


def search_row(binary: Path, library: Path, takes: Path) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        ours = search.run_ours(binary, library, takes, Path(folder), copies=1)
        theirs = search.time_faiss("uniform", Path(folder))
    work, rates = f"Exact search of {theirs.poses:,} poses", (1 / theirs.single, 1 / ours["uniform_cold"])
    return Row(work, "faiss, flat", "queries", *rates, search.REQUIRED_SPEED_UP)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--programs", type=Path, metavar="FOLDER", help="use the three programs here, and build none")
    arguments = parser.parse_args()
    takes, library = arguments.data / "takes", arguments.data / "cmu"
    clips = sorted(takes.glob("*.bvh"))
    if not clips or not library.is_dir():
        parser.error(f"{arguments.data} needs the folders takes/ and cmu/, with BVH files in each")
    if not shutil.which("assimp"):
        parser.error("assimp is not on the PATH; install assimp-utils")
    binaries, benches = ["posewright", "posewright-timer"], ["search"]
    given = arguments.programs and {name: arguments.programs.resolve() / name for name in binaries + benches}
    programs = given or build(binaries, benches)
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    rows = [*clip_rows(clips, programs), search_row(programs["search"], library, takes)]
    print("| Work | Peer | Its speed | Ours | Ratio | Target |\n|---|---|--:|--:|--:|--:|", *rows, sep="\n")
    if missed := [row.work for row in rows if row.ratio < row.target]:
        sys.exit(f"below the target: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
