"""All the training motion as points, several times over on different bodies, and how often to draw each frame."""

from dataclasses import dataclass

import numpy as np
from avatar import Avatar
from body import Array, length, pelvis, unit
from motion import Clip, points_of, with_arms_of
from scipy.cluster.vq import kmeans2, vq

# Copies of the motion as it is, and with the arms of another clip.
PLAIN, MIXED = 2, 1
KINDS_OF_POSE = 120
# Metres in a frame. A clip with a faster point is broken.
FASTEST = 0.7


@dataclass
class Corpus:
    clips: list[Clip]
    points: Array  # (frames, points, 3), clip after clip
    starts: Array  # of each clip, and the end
    chances: Array  # summed up to each frame

    @classmethod
    def of(cls, clips: list[Clip], avatars: list[Avatar], rng: np.random.Generator) -> "Corpus":
        clips = [clip for clip in clips if len(clip.turns) >= 20]
        others = [clips[n] for n in rng.integers(len(clips), size=MIXED * len(clips))]
        clips = clips * PLAIN + [with_arms_of(a, b, rng) for a, b in zip(clips * MIXED, others, strict=True)]
        performed = [(clip, points_of(clip, avatars[rng.integers(len(avatars))], rng)) for clip in clips]
        performed = [(clip, it) for clip, it in performed if length(np.diff(it, axis=0)).max() < FASTEST]
        points = np.concatenate([it for _, it in performed])
        starts = np.cumsum([0] + [len(it) for _, it in performed])
        return cls([clip for clip, _ in performed], points, starts, np.cumsum(rarity(points, rng)))

    def draw(self, rng: np.random.Generator) -> tuple[int, int]:
        """A clip and a frame of it."""
        frame = int(np.searchsorted(self.chances, rng.random() * self.chances[-1]))
        clip = int(np.searchsorted(self.starts, frame, "right")) - 1
        return clip, frame - int(self.starts[clip])


def rarity(points: Array, rng: np.random.Generator) -> Array:
    """Most frames stand or walk, so those that sit, lie or leap are drawn more often."""
    left = unit((points[:, 6] - points[:, 7]) * np.array([1, 0, 1], "f4"))
    axes = np.stack(
        [left, np.broadcast_to(np.array([0, 1, 0], "f4"), left.shape), np.cross(left, np.array([0, 1, 0], "f4"))], -1
    )
    poses = ((points[:, :12] - pelvis(points)[:, None]) @ axes).reshape(len(points), -1)
    kinds = vq(poses, kmeans2(poses[::40], KINDS_OF_POSE, minit="++", seed=rng)[0])[0]
    return np.bincount(kinds)[kinds] ** -0.5  # type: ignore[no-any-return]
