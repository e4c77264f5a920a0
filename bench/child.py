"""Measure how children move unlike adults, and how much of that `scale --childlike` adds.

Usage: python bench/child.py RECORDINGS [--binary target/release/posewright] [--amount 1]

RECORDINGS holds `adults/` and `children/`, each with Kinect files named ACTOR_ACTION.csv, from the Kinder-Gator
data set (Aloba et al. 2018, University of Florida). Only summaries are printed: ratios between the groups, and
the verdicts of a classifier, which are model-labelled.
"""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.signal import butter, filtfilt, find_peaks

Array = NDArray[np.float64]
Traits = dict[str, float]
# For each action, the traits of each actor's performance.
Group = dict[str, dict[str, Traits]]

FPS = 30
AGE_YEARS = 7
# A Kinect's shake is as large on a small body as on a big one, so what is faster than this is left out.
SHAKE_HZ = 5.0
# Slower than this is drift, and faster is the action.
DRIFT_HZ = 0.5
# A limb takes part in an action if its end moves this much, in body lengths, root mean square.
ACTIVE = 0.03
# What the classifier sees: traits that every performance has.
SEEN = ("hand tempo", "foot tempo", "hand abruptness", "hand range", "foot range", "trunk sway", "bounce", "wander")
# Added to the variance of each standardised trait, as twenty actors are few.
RIDGE = 0.5


def read_points(path: Path) -> dict[str, Array]:
    """Each joint's path in body lengths: from the hips to the head, and a leg."""
    table = np.genfromtxt(path, delimiter=",", names=True, deletechars="")
    names = [name[:-2] for name in table.dtype.names or () if name.endswith(".x")]
    points = {name: below(np.stack([table[f"{name}.{axis}"] for axis in "xyz"], 1), SHAKE_HZ) for name in names}
    bones = [("Hips", "Neck"), ("Neck", "Head"), ("LeftUpperLeg", "LeftLowerLeg"), ("LeftLowerLeg", "LeftFoot")]
    size = sum(float(np.median(np.linalg.norm(points[a] - points[b], axis=1))) for a, b in bones)
    return {name: path / size for name, path in points.items()}


def below(curve: Array, hertz: float) -> Array:
    return np.asarray(filtfilt(*butter(2, hertz / (FPS / 2)), curve, axis=0), dtype=np.float64)


def spread(curve: Array, order: int = 0) -> float:
    """The root mean square about the mean, or of the differences of this order."""
    moved = np.diff(curve, order, axis=0) if order else curve - curve.mean(0)
    return float(np.sqrt((moved**2).sum(-1).mean()))


def main_swing(curve: Array) -> Array:
    """The curve along the direction in which it moves most."""
    centred = curve - curve.mean(0)
    return np.asarray(centred @ np.linalg.svd(centred, full_matrices=False)[2][0], dtype=np.float64)


def unevenness(curve: Array) -> Traits:
    """How much each repetition differs from the one before, as a share: in length, and in size."""
    swing = main_swing(curve)
    peaks = find_peaks(swing, prominence=0.3 * np.ptp(swing))[0]
    if spread(curve) < ACTIVE or len(peaks) < 4:
        return {}
    sizes = np.array([np.ptp(swing[start:end]) for start, end in pairwise(peaks)])
    return {
        name: float(np.abs(np.diff(np.log(values))).mean()) + 0.01
        for name, values in (("uneven timing", np.diff(peaks)), ("uneven size", sizes))
    }


def looseness(left: Array, right: Array) -> Traits:
    """The share of one arm's speed that the other's does not explain, at the best steady delay."""
    if min(spread(left), spread(right)) < max(ACTIVE, 0.5 * max(spread(left), spread(right))):
        return {}
    a, b = np.diff(main_swing(left)), np.diff(main_swing(right))
    likeness = np.abs(np.correlate(a, b, "full")).max() / np.sqrt((a @ a) * (b @ b))
    return {"looseness of the arms": float(np.sqrt(1 - likeness**2))}


def traits(path: Path) -> Traits:
    points = read_points(path)
    hips = points["Hips"]
    hands, feet = (np.stack([points[side + end] - hips for side in ("Left", "Right")], 1) for end in ("Hand", "Foot"))
    trunk = points["Neck"] - hips
    trunk /= np.linalg.norm(trunk, axis=1, keepdims=True)
    across = points["LeftUpperArm"] - points["RightUpperArm"]
    heading = np.unwrap(np.arctan2(across[:, 2], across[:, 0]))[:, None]
    path_on_floor = hips[:, [0, 2]]
    drift = below(path_on_floor, DRIFT_HZ)
    busier_hand = max(hands[:, 0], hands[:, 1], key=spread)
    return {
        "hand tempo": spread(hands, 1) / spread(hands) * FPS,
        "foot tempo": spread(feet, 1) / spread(feet) * FPS,
        "hand abruptness": spread(hands, 2) / spread(hands, 1) * FPS,
        "hand range": spread(hands),
        "foot range": spread(feet),
        "trunk sway": spread(trunk),
        "trunk sway, sideways": spread(trunk[:, :1]),
        "trunk sway, slow": spread(below(trunk, DRIFT_HZ)),
        "turning": spread(heading),
        "bounce": spread(hips[:, 1:2]),
        "wander": spread(path_on_floor),
        "wander, slow": spread(drift),
        "wander, quick": spread(path_on_floor - drift),
        **looseness(hands[:, 0], hands[:, 1]),
        **unevenness(busier_hand),
    }


def typical(group: Group, action: str, trait: str) -> float | None:
    """The geometric mean, if at least three performances have the trait."""
    values = [each[trait] for each in group[action].values() if trait in each]
    return float(np.exp(np.log(values).mean())) if len(values) >= 3 else None


def ratio(group: Group, base: Group, trait: str) -> float:
    """The geometric mean, over the actions, of one group's trait over the other's."""
    pairs = [(typical(group, action, trait), typical(base, action, trait)) for action in base]
    return float(np.exp(np.mean([np.log(ours / theirs) for ours, theirs in pairs if ours and theirs])))


def called_a_child(groups: dict[str, Group]) -> dict[str, float]:
    """Each group's share of "child" verdicts, from a linear discriminant of the real performances of other actors."""
    rows = [(name, action, actor) for name, group in groups.items() for action in group for actor in group[action]]
    values = np.log([[groups[name][action][actor][trait] for trait in SEEN] for name, action, actor in rows])
    names, actions, actors = np.array(rows).T
    real = (names == "adults") | (names == "children")
    for action in set(actions):
        values[actions == action] -= values[real & (actions == action)].mean(0)
    values /= values[real].std(0)
    verdicts = np.zeros(len(rows))
    for actor in set(actors):
        adults, children = (values[(names == name) & (actors != actor)] for name in ("adults", "children"))
        scatter = (np.cov(adults.T) + np.cov(children.T)) / 2 + RIDGE * np.eye(len(SEEN))
        direction = np.linalg.solve(scatter, children.mean(0) - adults.mean(0))
        middle = (children.mean(0) + adults.mean(0)) / 2
        verdicts[actors == actor] = (values[actors == actor] - middle) @ direction > 0
    return {name: float(verdicts[names == name].mean()) for name in groups}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--binary", type=Path, default=Path("target/release/posewright"))
    parser.add_argument("--amount", default="1", help="the value of --childlike")
    arguments = parser.parse_args()
    groups: dict[str, Group] = defaultdict(lambda: defaultdict(dict))
    with tempfile.TemporaryDirectory() as folder:
        clean, points = Path(folder, "clean.bvh"), Path(folder, "points.csv")

        def run(*words: object) -> None:
            subprocess.run([arguments.binary, "--quiet", *map(str, words)], check=True)

        for seed, file in enumerate(sorted(arguments.recordings.glob("*/*.csv"))):
            run("repair", file, "--fps", FPS, "-o", clean)
            versions: dict[str, list[object]] = {file.parent.name: ["convert"]}
            if file.parent.name == "adults":
                versions["scaled"] = ["scale", "--age", AGE_YEARS]
                versions["childlike"] = [*versions["scaled"], "--childlike", arguments.amount, "--seed", seed]
            for name, words in versions.items():
                run(*words, clean, "-o", points)
                actor, action = file.stem.split("_", 1)
                groups[name][action][actor] = traits(points)

    print("| Over adults | Children | Scaled adults | Scaled and childlike |\n|---|--:|--:|--:|")
    performances = [each for takes in groups["adults"].values() for each in takes.values()]
    for trait in dict.fromkeys(name for each in performances for name in each):
        cells = [f"{ratio(groups[name], groups['adults'], trait):.2f}" for name in ("children", "scaled", "childlike")]
        print(f"| {trait.capitalize()} |", " | ".join(cells), "|")
    print("\nCalled a child:", ", ".join(f"{name} {share:.0%}" for name, share in called_a_child(groups).items()))


if __name__ == "__main__":
    main()
