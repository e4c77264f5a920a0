"""What the network reads. `crates/lift/src/sighting.rs` does the same, and `witness` holds the two together."""

from dataclasses import dataclass

import numpy as np
from body import COUNT, NOSE, Array, facing

# The points that say where the body is in the picture and how large: the limbs' joints and the nose.
ANCHORS = np.isin(np.arange(COUNT), [*range(12), NOSE]).astype("f4")
NO_DEPTH, PICTURE_DEPTH, WORLD_DEPTH = range(3)
USUAL_STEP = 1 / 15
FURTHEST = 5
INPUTS = 7 * COUNT + 6


@dataclass
class Seen:
    """Frames, one step apart. Each array has a row a frame."""

    tangents: Array  # (points, 2): right and down from the camera's axis
    depth: Array  # (points,): metres for WORLD_DEPTH, and tangents for PICTURE_DEPTH
    visibility: Array
    present: Array
    kind: Array  # of depth
    step: Array  # seconds since the frame before
    follows: Array  # whether there is a frame before
    steady: Array  # whether the camera is known to stand still


def through(axes: Array, tangents: Array) -> Array:
    rays = tangents @ axes[..., :2].transpose(0, 2, 1) + axes[:, None, :, 2]
    return rays[..., :2] / np.maximum(rays[..., 2:], 0.1)  # type: ignore[no-any-return]


def features(seen: Seen) -> tuple[Array, Array, Array]:
    """The inputs; the axes of a camera that is turned to the body; and the body's spread in it, as a tangent."""
    weights = ANCHORS * seen.present * (0.02 + seen.visibility**2)
    weights /= weights.sum(1, keepdims=True)
    centre = np.einsum("fp,fpa->fa", weights, seen.tangents)
    axes = facing(np.c_[centre, np.ones(len(centre), "f4")])
    flat = through(axes, seen.tangents)
    spread = np.sqrt((weights * (flat * flat).sum(-1)).sum(1)) + 1e-6
    points = flat / spread[:, None, None]

    # A camera that stands still shows a foot that stands still. With one that may move, only the pose's change is read.
    in_place = through(axes, np.roll(seen.tangents, 1, 0)) / spread[:, None, None]
    before = np.where(seen.steady[:, None, None], in_place, np.roll(points, 1, 0))
    known = seen.present * np.roll(seen.present, 1, 0) * seen.follows[:, None]
    speeds = np.arcsinh((points - before) * (10 * USUAL_STEP / seen.step[:, None, None])) * 0.7 * known[..., None]

    depth = seen.depth - (weights * seen.depth).sum(1, keepdims=True)
    depth *= np.select([seen.kind == WORLD_DEPTH, seen.kind == PICTURE_DEPTH], [4, 0.6 / spread], 0)[:, None]
    own = np.dstack([points, depth]).clip(-FURTHEST, FURTHEST)
    own = np.dstack([own, 2 * seen.visibility - 1]) * seen.present[..., None]
    whole = [np.log(spread * 7), np.log(seen.step / USUAL_STEP) * 3, 1 - seen.follows, seen.steady]
    whole += [seen.kind == PICTURE_DEPTH, seen.kind == WORLD_DEPTH]
    each = np.dstack([own, speeds, 1 - seen.present]).reshape(len(points), -1)
    return np.hstack([each, np.stack(whole, 1)], dtype="f4"), axes, spread
