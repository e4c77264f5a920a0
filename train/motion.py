"""Reads the training clips, and puts them on avatars of many builds."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from avatar import Avatar
from body import ANKLE, TOE, Array, length, size, unit
from scipy.spatial.transform import Rotation

# An avatar's joint, and the names that it goes by in the clips, the best first.
TRUNK = {
    "Hips": ["Hips", "hip", "root"],
    "Spine": ["LowerBack", "ToSpine", "abdomen", "lowerback"],
    "Spine1": ["Spine", "abdomen", "upperback"],
    "Spine2": ["Spine1", "chest", "thorax"],
    "Neck": ["Neck1", "Neck", "neck", "upperneck"],
    "Head": ["Head", "head"],
}
LIMBS = {
    "Shoulder": ["Shoulder", "Collar", "clavicle"],
    "Arm": ["Arm", "Shldr", "humerus"],
    "ForeArm": ["ForeArm", "radius"],
    "Hand": ["FingerBase", "Hand", "wrist"],
    "UpLeg": ["UpLeg", "Thigh", "femur"],
    "Leg": ["Leg", "Shin", "tibia"],
    "Foot": ["Foot", "foot"],
    "ToeBase": ["ToeBase", "toes", "Foot"],
}
SOURCES = TRUNK | {
    side + joint: [prefix + name for name in names for prefix in (side, side[0].lower())]
    for side in ("Left", "Right")
    for joint, names in LIMBS.items()
}
ORDER = list(SOURCES)
# A bone that is aimed as the clip's is, where it ends, and the joints that are turned along with it.
AIMED = ("Arm", "ForeArm", ()), ("ForeArm", "Hand", ("Hand",)), ("UpLeg", "Leg", ()), ("Leg", "Foot", ())
# This actor's files have no rest pose, so a frame in which he stands is taken for one.
STANDING = {"Male1": "Male1_A1_Stand.bvh"}
# Radians that a collarbone turns when its arm points straight up or down.
SHRUG = 0.25
ARMS = [ORDER.index(side + name) for side in ("Left", "Right") for name in ("Shoulder", "Arm", "ForeArm", "Hand")]


@dataclass
class Clip:
    name: str
    turns: Array  # (frames, ORDER, 4): world rotations from rest
    rest: Array  # (ORDER, 3)
    ankles: Array  # (frames, 2, 3)


def read_bvh(path: Path) -> tuple[Array, Array, Array]:
    """World rotations and places of the joints in ORDER, and their places with no rotations."""
    header, _, numbers = path.read_text().partition("Frame Time:")
    words, names, parents, offsets, channels = iter(header.split()), [], [], [], []
    above = [-1]
    for word in words:
        if word in ("ROOT", "JOINT", "End"):
            names.append(next(words))
            parents.append(above[-1])
            channels.append([""][:0])
            above.append(len(names) - 1)
        elif word == "OFFSET":
            offsets.append(np.array([float(next(words)) for _ in range(3)]))
        elif word == "CHANNELS":
            channels[-1] = [next(words) for _ in range(int(next(words)))]
        elif word == "}":
            above.pop()
    table = np.fromstring(numbers, sep=" ")[1:].reshape(-1, sum(map(len, channels)))
    wanted = [names.index(next(name for name in options if name in names)) for options in SOURCES.values()]
    posed = {-1: (np.eye(3)[None], np.zeros((1, 3)), np.zeros(3))}
    starts = np.cumsum([0, *map(len, channels)])

    def pose(joint: int) -> tuple[Array, Array, Array]:
        if joint not in posed:
            (turn, place, rest), own = pose(parents[joint]), table[:, starts[joint] : starts[joint + 1]]
            shift = own[:, :3] if own.shape[1] == 6 else offsets[joint][None]
            local = Rotation.from_euler("".join(name[0] for name in channels[joint][-3:]), own[:, -3:], degrees=True)
            posed[joint] = turn @ local.as_matrix(), place + (turn @ shift[..., None])[..., 0], rest + offsets[joint]
        return posed[joint]

    turns, places, rests = zip(*map(pose, wanted), strict=True)
    return np.stack(turns, 1), np.stack(places, 1), np.stack(rests)


def read_clip(path: Path) -> Clip:
    turns, places, rest = read_bvh(path)
    if standing := STANDING.get(path.name.split("_")[0]):
        first, rest = (values[0] for values in read_bvh(path.with_name(standing))[:2])
        x, _, z = rest[ORDER.index("LeftUpLeg")] - rest[ORDER.index("RightUpLeg")]
        ahead = Rotation.from_euler("y", np.arctan2(z, x)).as_matrix()
        turns, rest = turns @ (ahead @ first).transpose(0, 2, 1), rest @ ahead.T
    # Some clips open with a T-pose.
    turns, ankles = turns[1:], places[1:, [ORDER.index("LeftFoot"), ORDER.index("RightFoot")]]
    quaternions = Rotation.from_matrix(turns.reshape(-1, 3, 3)).as_quat().reshape(len(turns), -1, 4)
    return Clip(path.stem, quaternions.astype("f4"), rest, ankles.astype("f4"))


def with_arms_of(clip: Clip, other: Clip, rng: np.random.Generator) -> Clip:
    """People wave while they sit or squat, which few clips show. The other's arms play to and fro, a little turned."""
    count, last = len(clip.turns), max(len(other.turns) - 1, 1)
    theirs = other.turns[np.abs((np.arange(count) + rng.integers(2 * last)) % (2 * last) - last) % len(other.turns)]
    chest, turns, rest = ORDER.index("Spine2"), clip.turns.copy(), clip.rest.copy()
    for arm, sign in (ARMS[:4], 1), (ARMS[4:], -1):
        lift = Rotation.from_rotvec(rng.normal([-0.25, 0, 0.25 * sign], 0.3))
        for joint in arm:
            carry = Rotation.from_quat(clip.turns[:, chest]) * (Rotation.identity() if joint == arm[0] else lift)
            own = Rotation.from_quat(theirs[:, chest]).inv() * Rotation.from_quat(theirs[:, joint])
            turns[:, joint] = (carry * own).as_quat()
    rest[ARMS] = other.rest[ARMS]
    return Clip(clip.name, turns, rest, clip.ankles)


def between(start: Array, end: Array) -> Array:
    quaternion = np.r_[np.cross(unit(start), unit(end)), 1 + unit(start) @ unit(end)]
    return Rotation.from_quat(quaternion).as_matrix()  # type: ignore[no-any-return]


def random_build(avatar: Avatar, rng: np.random.Generator) -> Array:
    """What each bone's length is multiplied by, alike on both sides."""
    legs, arms, trunk = rng.normal(0, 0.035, 3)
    logs = {"UpLeg": rng.normal(0, 0.12), "Shoulder": rng.normal(0, 0.08), "Arm": rng.normal(0, 0.08)}
    for names, shared in (("Leg", "Foot"), legs), (("ForeArm", "Hand"), arms), (list(TRUNK)[1:], trunk):
        logs |= {name: shared + rng.normal(0, 0.035) for name in names}
    return np.exp([logs.get(name.removeprefix("Left").removeprefix("Right"), 0.0) for name in avatar.names])


def perform(clip: Clip, frames: Array, avatar: Avatar, build: Array) -> tuple[Array, Array]:
    """The avatar's turns and its joints' places, in those frames of the clip."""
    own = Rotation.from_quat(clip.turns[frames].reshape(-1, 4)).as_matrix().reshape(len(frames), -1, 3, 3)
    rest = dict(zip(ORDER, clip.rest, strict=True))
    for side in ("Left", "Right"):
        for start, end, carried in AIMED:
            bone = rest[side + end] - rest[side + start]
            aim = between(avatar.at(side + end) - avatar.at(side + start), bone)
            own[:, [ORDER.index(side + name) for name in (start, *carried)]] @= aim
        # CMU's rest pose has its legs apart and its soles square to them.
        spread = between(np.array([0, -1.0, 0]), (rest[side + "Foot"] - rest[side + "UpLeg"]) * [1, 1, 0])
        own[:, [ORDER.index(side + "Foot"), ORDER.index(side + "ToeBase")]] @= spread
        # Most clips hold the collarbones still, where real ones rise and fall with the arms.
        along = own[:, ORDER.index(side + "Arm")] @ unit(avatar.at(side + "ForeArm") - avatar.at(side + "Arm"))
        rise = (along * own[:, ORDER.index("Spine2"), :, 1]).sum(1) * (SHRUG if side == "Left" else -SHRUG)
        own[:, ORDER.index(side + "Shoulder")] @= Rotation.from_rotvec(np.outer(rise, [0, 0, 1])).as_matrix()
    drivers: list[int] = []
    for name, parent in zip(avatar.names, avatar.parents, strict=True):
        drivers.append(ORDER.index(name) if name in ORDER else drivers[parent])
    turns = own.astype("f4")[:, drivers]
    places = avatar.places(turns, build)

    # The lower ankle goes where the clip's does, so that a standing foot stays still.
    knee, ankle = (avatar.names.index("Left" + name) for name in ("Leg", "Foot"))
    leg = sum(length(places[0, joint] - places[0, avatar.parents[joint]]) for joint in (knee, ankle))
    scale = leg / (length(rest["LeftLeg"] - rest["LeftUpLeg"]) + length(rest["LeftFoot"] - rest["LeftLeg"]))
    wanted = clip.ankles[frames] * scale
    left = 1 / (1 + np.exp(np.clip((wanted[:, :1, 1:2] - wanted[:, 1:, 1:2]) / 0.04, -20, 20)))
    miss = wanted - places[:, [ankle, avatar.names.index("RightFoot")]]
    return turns, places + left * miss[:, :1] + (1 - left) * miss[:, 1:]


def points_of(clip: Clip, avatar: Avatar, rng: np.random.Generator) -> Array:
    """The lifter's points through a whole clip, at an adult's size, with the lowest foot on the floor."""
    points = avatar.points(*perform(clip, np.arange(len(clip.turns)), avatar, random_build(avatar, rng)))
    points /= size(points[0])
    floor = np.percentile(np.minimum(points[:, TOE, 1] - 0.02, points[:, ANKLE, 1] - 0.08).min(1), 10)
    return (points - [0, floor, 0]).astype("f4")  # type: ignore[no-any-return]
