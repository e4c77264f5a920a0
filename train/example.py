"""Renders the example video: a clip on an avatar, in a plain room, before a camera that stands still."""

import argparse
import subprocess
from pathlib import Path

import body
import cv2
import numpy as np
from avatar import Avatar
from body import Array
from film import Stage
from motion import perform, read_clip

# It is drawn at twice this size.
WIDTH, HEIGHT = 640, 480
# The focal length over the width; and the camera's height and its distance from the middle of the path, in metres.
FOCAL, EYE, DISTANCE = 0.9, 1.2, 3.7


def room(rays: Array, eye: Array) -> tuple[Array, Array]:
    """Its colours, and where each ray meets the floor."""
    floor = eye + rays * (-eye[1] / np.minimum(rays[..., 1:2], -1e-3))
    boards = np.random.default_rng(0).uniform(0.9, 1.05, 97)[np.floor(floor[..., :1] / 0.18).astype(int) % 97]
    wall = np.array([214, 220, 224]) * (1 - 0.25 * rays[..., :1] ** 2)
    return np.where(floor[..., 2:] > eye[2] - DISTANCE - 2, boards * [190, 156, 118], wall), floor[..., ::2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "clip", "avatar", "output":
        parser.add_argument(name, type=Path)
    parser.add_argument("--frames", type=int, nargs=2, required=True, metavar=("FIRST", "END"))
    parser.add_argument("--turn", type=float, default=0, help="degrees round from the front, for a second view")
    arguments = parser.parse_args()
    avatar, clip = Avatar(arguments.avatar), read_clip(arguments.clip)
    turns, places = perform(clip, np.arange(*arguments.frames), avatar, np.ones(len(avatar.names)))
    points = avatar.points(turns, places)
    x, _, z = (points[:, 6] - points[:, 7]).mean(0)
    ahead = cv2.Rodrigues(np.array([0, np.arctan2(z, x), 0], float))[0]
    origin = body.pelvis(points).mean(0) * [1, 0, 1] + [0, np.percentile(points[..., 1].min(1), 20) - 0.02, 0]
    ahead = cv2.Rodrigues(np.array([0, np.radians(arguments.turn), 0]))[0] @ ahead
    turns, places, points = ahead @ turns, (places - origin) @ ahead.T, (points - origin) @ ahead.T

    stage, eye, axes = Stage([avatar], (2 * WIDTH, 2 * HEIGHT)), np.array([0, EYE, DISTANCE]), np.diag([1.0, -1, -1])
    axes = cv2.Rodrigues(np.array([0.08, 0, 0]))[0] @ axes
    for name, value in ("tints", [(-1, 0, 0)] * 4), ("sun", (-0.25, -0.45, -0.5)), ("ambient", 0.65):
        stage.program[name] = value
    across, down = np.meshgrid(np.arange(WIDTH) + 0.5 - WIDTH / 2, np.arange(HEIGHT) + 0.5 - HEIGHT / 2)
    colours, floor = room(np.dstack([across, down, np.full_like(down, FOCAL * WIDTH)]) / (FOCAL * WIDTH) @ axes, eye)
    raw = f"-v error -y -f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {body.RATE} -i -"
    encoded = "-c:v libx264 -preset slow -crf 24 -pix_fmt yuv420p -movflags +faststart -map_metadata -1"
    with subprocess.Popen(["ffmpeg", *f"{raw} {encoded}".split(), arguments.output], stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin
        for turn, place, own in zip(turns, places, points, strict=True):
            drawn = stage.draw(avatar, axes @ turn, (place - eye) @ axes.T, np.diag([FOCAL, FOCAL * WIDTH / HEIGHT, 1]))
            drawn = cv2.resize(drawn, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
            blobs = (
                np.exp(-((floor - at[::2]) ** 2).sum(-1) / (0.1 + 0.3 * at[1]) ** 2 - 2 * at[1]) for at in own[6:16]
            )
            shade = np.exp(-0.25 * sum(blobs))[..., None]
            picture = drawn[..., :3] + colours * shade * (1 - drawn[..., 3:] / 255)
            ffmpeg.stdin.write(picture.clip(0, 255).astype("u1").tobytes())


if __name__ == "__main__":
    main()
