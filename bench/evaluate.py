"""Measures repair against known truth, beside the filter that most tools use. It prints the manual's tables.

    python bench/evaluate.py DATA_FOLDER [--bin target/release/posewright]

Each of these folders is used if it is there. None of the recordings comes with Posewright.

footage/   Videos, each with a NAME.npz whose `truth` is (frames, 12, 3) metres, NaN where unknown: the left and the right
           shoulder, then elbows, wrists, hips, knees and ankles. NAME.a and NAME.b are two views of one performance.
           OpenCap's laboratory validation (Uhlrich et al. 2023) is at simtk.org/projects/opencap, and KERAAL's videos
           (Nguyen, Devanne et al.) are at keraal.enstb.org.
paired/    A folder for each data set, with NAME.sensor.csv from a Kinect and NAME.truth.csv from optical capture, in
           one space and at the same times, as tables of points. KERAAL has both, and so has UI-PRMD (Vakanski et al.),
           at webpages.uidaho.edu/ui-prmd.
takes/     Clean BVH clips, which this script spoils. Use actors of the CMU Graphics Lab's database, mocap.cs.cmu.edu,
           on whom the prior was not fitted.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from measure import build
from numpy.typing import NDArray
from scipy.signal import butter, filtfilt
from scipy.spatial.transform import Rotation

Array = NDArray[Any]
PARTS = {
    "UpperArm": "Shoulder",
    "LowerArm": "Elbow",
    "Hand": "Wrist",
    "UpperLeg": "Hip",
    "LowerLeg": "Knee",
    "Foot": "Ankle",
}
JOINTS = [side + part for part in PARTS for side in ("Left", "Right")]
IN_MEDIAPIPE = [*range(11, 17), *range(23, 29)]
# Each limb's root, middle and end, among the joints.
LIMBS = np.array([[0, 2, 4], [1, 3, 5], [6, 8, 10], [7, 9, 11]])
CUTOFF_HERTZ = 4


class Program:
    def __init__(self, binary: Path, desk: Path) -> None:
        self.binary, self.desk = binary, desk

    def run(self, *words: str | Path) -> None:
        subprocess.run([self.binary, "-q", *words], cwd=self.desk, check=True)

    def joints(self, *words: str | Path) -> tuple[Array, Array]:
        """The times and the joints of what a command makes."""
        self.run(*words, "-o", "result.csv")
        return read_points(self.desk / "result.csv")


def read_points(path: Path) -> tuple[Array, Array]:
    """A joint goes by our name or a Kinect's, and is NaN if the table has neither."""
    headings, cells = path.read_text().partition("\n")[0].split(","), np.genfromtxt(path, delimiter=",", skip_header=1)
    points = np.full((len(cells), len(JOINTS), 3), np.nan)
    for index, (part, side) in enumerate((part, side) for part in PARTS for side in ("Left", "Right")):
        for heading in {f"{side}{part}.x", f"{PARTS[part]}{side}.x"} & set(headings):
            points[:, index] = cells[:, headings.index(heading) :][:, :3]
    return cells[:, 0], points


def at(wanted: Array, times: Array, points: Array) -> Array:
    """Linear between the samples that there are."""
    tracks = [
        (times[known], track[known]) for track in points.reshape(len(points), -1).T for known in [np.isfinite(track)]
    ]
    found = [np.interp(wanted, *track) if len(track[0]) else wanted * np.nan for track in tracks]
    return np.stack(found, 1).reshape(len(wanted), -1, 3)


def low_passed(times: Array, points: Array) -> Array:
    return np.array(filtfilt(*butter(2, CUTOFF_HERTZ, fs=1 / np.median(np.diff(times))), at(times, times, points), 0))


def size(vectors: Array) -> Array:
    return np.array(np.linalg.norm(vectors, axis=-1))


def pose_errors(points: Array, truth: Array) -> list[float]:
    """Millimetres about the hips (or the shoulders, without those), and the bones' degrees, after one scale and turn."""
    known = np.isfinite(truth).any((0, 2))
    frames = np.isfinite(truth[:, known]).all((1, 2))
    centre, limbs = LIMBS[2:, 0] if known.all() else LIMBS[:2, 0], LIMBS[np.asarray(known)[LIMBS].all(1)]
    ours, true = (it[frames] - it[frames][:, centre].mean(1, keepdims=True) for it in (points, truth))
    bones = [np.diff(it[:, limbs], axis=2).reshape(-1, 3) for it in (ours, true)]
    ours, true = (
        ours[:, known].reshape(-1, 3) * size(bones[1]).mean() / size(bones[0]).mean(),
        true[:, known].reshape(-1, 3),
    )
    turn = Rotation.align_vectors(true, ours)[0]
    cosines = (turn.apply(bones[0]) * bones[1]).sum(1) / size(bones[0]) / size(bones[1])
    return [1e3 * size(turn.apply(ours) - true).mean(), np.degrees(np.arccos(cosines.clip(-1, 1))).mean()]


def video_rows(program: Program, folder: Path, model: str) -> Iterator[str]:
    yield "| Video | Filtered, mm | Ours | Two views | Filtered, degrees | Ours | Two views |\n|---|" + "--:|" * 6
    videos, rows = {path.stem: path for path in sorted(folder.glob("*")) if path.suffix != ".npz"}, []
    for name, video in videos.items():
        if name.endswith(".b") or not (folder / f"{name}.npz").exists():
            continue
        program.run("track", video, "--model", model, "-o", "tracks.json")
        frames, truth = (
            json.loads((program.desk / "tracks.json").read_text())["frames"],
            np.load(folder / f"{name}.npz")["truth"],
        )
        times, seen = np.array([frame["timestamp_ms"] / 1e3 for frame in frames]), np.full((len(frames), 12, 3), np.nan)
        for index, frame in enumerate(frames):
            for body in frame.get("worldLandmarks", []):
                seen[index] = [[body[point][axis] for axis in "xyz"] for point in IN_MEDIAPIPE]
        results = [low_passed(times, seen), at(times - times[0], *program.joints("repair", "tracks.json"))]
        if other := videos.get(name.removesuffix(".a") + ".b"):
            results.append(
                at(times - times[0], *program.joints("repair", "tracks.json", "--view", other, "--model", model))
            )
        errors = [pose_errors(result[: len(truth)], truth[: len(result)]) for result in results]
        rows.append(errors[:2])
        cells = [[f"{it[part]:.{part}f}" for it in errors] + [""] * (3 - len(errors)) for part in (0, 1)]
        yield f"| {name} | {' | '.join(cells[0] + cells[1])} |"
    (peer, peer_turn), (ours, our_turn) = np.mean(rows, 0)
    yield f"| Mean | {peer:.0f} | {ours:.0f} | | {peer_turn:.1f} | {our_turn:.1f} | |"


def kinect_rows(program: Program, folder: Path) -> Iterator[str]:
    yield "| Data | Takes | The sensor, mm | Filtered | Ours |\n|---|--:|--:|--:|--:|"
    for group in sorted(path for path in folder.iterdir() if path.is_dir()):
        takes, errors = sorted(group.glob("*.sensor.csv")), []
        for take in takes:
            (times, seen), truth = (
                read_points(take),
                read_points(take.with_name(take.name.replace("sensor", "truth")))[1],
            )
            ours = at(times - times[0], *program.joints("repair", take, "--keep-space"))
            misses = np.array([seen, low_passed(times, seen), ours])[:, :, np.isfinite(truth).any((0, 2))]
            misses -= truth[:, np.isfinite(truth).any((0, 2))]
            # Two systems put one joint in different places, which is no error.
            errors.append(size(misses - np.nanmedian(misses, 1, keepdims=True)).reshape(3, -1))
        yield (
            f"| {group.name} | {len(takes)} | "
            + " | ".join(f"{it:.1f}" for it in 1e3 * np.nanmean(np.hstack(errors), 1))
            + " |"
        )


def spoiled(truth: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """With 8 mm of noise, and each limb missing or turned by 25 to 90 degrees now and then; and where it is."""
    seen, faulty = truth + rng.normal(0, 0.008, truth.shape), np.zeros(truth.shape[:2], bool)
    for root, *rest in LIMBS:
        start = rng.integers(15, 90)
        while start < len(truth) - 30:
            span = np.arange(start, min(int(start + rng.integers(3, 45)), len(truth) - 10))[:, None]
            axis = rng.normal(size=3)
            turn = Rotation.from_rotvec(axis / size(axis) * rng.uniform(25, 90), degrees=True).as_matrix()
            turned = seen[span, root] + (seen[span, rest] - seen[span, root]) @ turn
            seen[span, rest], faulty[span, rest] = (np.nan if rng.random() < 0.4 else turned), True
            start += len(span) + rng.integers(45, 150)
    return seen, faulty


def fault_rows(program: Program, folder: Path) -> Iterator[str]:
    yield "| Method | Faulty joints, mm | Sound joints |\n|---|--:|--:|"
    rng, errors, marks = np.random.default_rng(0), [], []
    heading = ",".join(["time", *(f"{joint}.{axis}" for joint in JOINTS for axis in "xyz")])
    for clip in sorted(folder.glob("*.bvh")):
        program.run("convert", clip, "--start", "0.1", "--fps", "30", "-o", "rig.csv")
        program.run("convert", "rig.csv", "--keep-space", "-o", "solved.bvh")
        times, truth = (it[:600] for it in program.joints("convert", "solved.bvh"))
        seen, faulty = spoiled(truth, rng)
        np.savetxt(
            program.desk / "seen.csv",
            np.c_[times, seen.reshape(len(seen), -1)],
            "%.5f",
            ",",
            header=heading,
            comments="",
        )
        hips = seen[:, LIMBS[2:, 0]].mean(1, keepdims=True)
        results = [low_passed(times, seen - hips) + low_passed(times, hips)]
        results += [
            at(times, *program.joints("repair", "seen.csv", "--keep-space", *live)) for live in ([], ["--live"])
        ]
        errors.append(size(np.array(results) - truth).reshape(3, -1))
        marks.append(faulty.ravel())
    for name, error in zip(("Filtered", "Ours", "Ours, live"), 1e3 * np.hstack(errors), strict=True):
        yield f"| {name} | {error[np.hstack(marks)].mean():.0f} | {error[~np.hstack(marks)].mean():.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--bin", type=Path, help="the program, if it is built already")
    parser.add_argument("--model", default="full", help="the one that tracks the videos")
    arguments = parser.parse_args()
    sets: dict[str, Callable[[Program, Path], Iterator[str]]] = {
        "footage": partial(video_rows, model=arguments.model),
        "paired": kinect_rows,
        "takes": fault_rows,
    }
    present = [name for name in sets if (arguments.data / name).is_dir()]
    if not present:
        sys.exit(f"{arguments.data} has none of {', '.join(sets)}; --help says where to get them")
    with tempfile.TemporaryDirectory() as desk:
        program = Program((arguments.bin or build(["posewright"])["posewright"]).resolve(), Path(desk))
        for name in present:
            print(*sets[name](program, arguments.data.resolve() / name), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
