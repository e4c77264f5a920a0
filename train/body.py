"""The points that the lifter reads and gives. `crates/lift/src/body.rs` lists them in the same order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Each pair is the left point, then the right. The nose comes last.
PAIRS = ["shoulder", "elbow", "wrist", "hip", "knee", "ankle", "heel", "toe", "index", "little", "ear"]
SHOULDER, ELBOW, WRIST, HIP, KNEE, ANKLE, HEEL, TOE, INDEX, LITTLE, EAR = (slice(2 * n, 2 * n + 2) for n in range(11))
NOSE, COUNT = 22, 23
MIRRORED = np.array([n ^ 1 for n in range(NOSE)] + [NOSE])
MEDIAPIPE = [11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 19, 20, 17, 18, 7, 8, 0]
# Metres of upper arm, forearm, thigh and shin together, to which every body is scaled.
ADULT_LIMBS = 1.37
RATE = 30


def length(vectors: Array) -> Array:
    return np.sqrt((vectors * vectors).sum(-1))  # type: ignore[no-any-return]


def unit(vectors: Array) -> Array:
    return vectors / (length(vectors)[..., None] + 1e-9)


def pelvis(points: Array) -> Array:
    return points[..., HIP, :].mean(-2)  # type: ignore[no-any-return]


def size(pose: Array) -> float:
    """Of one pose, where an adult's is 1."""
    bones = (SHOULDER, ELBOW), (ELBOW, WRIST), (HIP, KNEE), (KNEE, ANKLE)
    return sum(float(length(pose[a] - pose[b]).mean()) for a, b in bones) / ADULT_LIMBS


def facing(direction: Array) -> Array:
    """The least turn of a camera (x right, y down, z ahead) that looks along `direction`, as rows of axes."""
    x, y, z = np.moveaxis(unit(direction), -1, 0)
    k = 1 / (1 + z)
    rows = [1 - k * x * x, -k * x * y, -x], [-k * x * y, 1 - k * y * y, -y], [x, y, z]
    return np.stack([np.stack(row, -1) for row in rows], -2)


def camera_axes(yaw: float, pitch: float, roll: float) -> Array:
    """Rows: a camera's right, down and ahead in a world with Y up. A positive pitch looks down."""
    ahead = np.array([np.sin(yaw) * np.cos(pitch), -np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
    right = unit(np.cross(ahead, [0, 1, 0]))
    down = np.cross(ahead, right)
    return np.stack([np.cos(roll) * right + np.sin(roll) * down, np.cos(roll) * down - np.sin(roll) * right, ahead])
