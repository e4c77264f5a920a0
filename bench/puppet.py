"""Time the marker tracker beside OpenCV's colour threshold and moments: one thread, the same 720p frames.

Usage: python bench/puppet.py
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Frames = NDArray[np.uint8]

REPOSITORY = Path(__file__).resolve().parent.parent
WIDTH, HEIGHT, FRAMES, RADIUS = 1280, 720, 60, 14
SKIN = [200, 160, 135]
TAPE = np.array([[200, 30, 40], [40, 170, 70], [35, 70, 200]], np.float32)
# One range a colour, which is the least that OpenCV can do. Its hues run to 180.
HSV_RANGES = [((170, 120, 50), (180, 255, 255)), ((50, 100, 50), (85, 255, 255)), ((100, 100, 50), (130, 255, 255))]
PASSES = 3


def draw(hide: bool) -> tuple[Frames, Floats]:
    """A waving hand's frames and tips. With `hide`, the thumb is missing after the first frames."""
    rng = np.random.default_rng(0)
    seconds = np.arange(FRAMES)[:, None] / 30
    angles = np.radians([-140, -90, -68]) + 0.5 * np.sin(2 * seconds)
    lengths = [180, 220, 250] + 30 * np.sin(seconds * [3, 4, 5])
    palm = [640, 480] + np.sin(seconds * [2.5, 1.5]) * [250, 80]
    tips = palm[:, None] + lengths[..., None] * np.stack([np.cos(angles), np.sin(angles)], 2)
    if hide:
        tips[5:, 0] = np.nan
    ground = (rng.normal(0, 3, (HEIGHT, WIDTH, 3)) + SKIN).astype(np.uint8)
    frames = np.stack([np.roll(ground, 7 * number, 0) for number in range(FRAMES)])
    for frame, points in zip(frames, tips, strict=True):
        for (u, v), colour in zip(points, TAPE, strict=True):
            if not np.isnan(u):
                y, x = np.mgrid[int(v) - RADIUS - 2 : int(v) + RADIUS + 3, int(u) - RADIUS - 2 : int(u) + RADIUS + 3]
                cover = np.clip(RADIUS + 0.5 - np.hypot(x - u, y - v), 0, 1)[..., None]
                frame[y, x] = frame[y, x] + cover * (colour - frame[y, x])
    return frames, tips


def run_opencv(frames: Frames) -> tuple[Floats, Floats]:
    """Each frame's seconds, at its fastest of several passes, and its tips."""
    cv2.setNumThreads(1)
    seconds, tips = np.full(len(frames), np.inf), np.full((len(frames), 3, 2), np.nan)
    hsv, mask = np.empty_like(frames[0]), np.empty(frames.shape[1:3], np.uint8)
    for _ in range(PASSES):
        for number, frame in enumerate(frames):
            start = time.perf_counter()
            cv2.cvtColor(frame, cv2.COLOR_RGB2HSV, hsv)
            for marker, (low, high) in enumerate(HSV_RANGES):
                moments = cv2.moments(cv2.inRange(hsv, np.array(low), np.array(high), mask), True)
                if moments["m00"]:
                    tips[number, marker] = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
            seconds[number] = min(seconds[number], time.perf_counter() - start)
    return seconds, tips


def run_ours(frames: Frames, binary: Path | None) -> tuple[list[float], Floats]:
    """The mean and longest seconds a frame and the allocations, and the tips."""
    cargo = ["cargo", "bench", "--quiet", "-p", "posewright-puppet", "--bench", "track", "--"]
    with tempfile.TemporaryDirectory() as folder:
        frames.tofile(path := Path(folder) / "frames.rgb")
        command = [*([str(binary.resolve())] if binary else cargo), str(path), str(WIDTH), str(HEIGHT)]
        printed = subprocess.run(command, cwd=REPOSITORY, check=True, stdout=subprocess.PIPE, text=True).stdout
    figures, _, *rows = printed.splitlines()
    return [float(figure) for figure in figures.split()], np.genfromtxt(rows, delimiter=",")[:, 1:].reshape(-1, 3, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="the Rust half, if it is built already")
    binary, passed = parser.parse_args().binary, True
    print("| Case | Tracker | Mean ms | Longest ms | Mean error, px | Allocations |\n|---|---|---|---|---|---|")
    for case, hide in (("all in sight", False), ("one hidden", True)):
        frames, truth = draw(hide)
        (mean, longest, allocations), ours = run_ours(frames, binary)
        seconds, theirs = run_opencv(frames)
        our_error, their_error = (np.nanmean(np.linalg.norm(tips - truth, axis=2)) for tips in (ours, theirs))
        print(f"| {case} | Posewright | {mean * 1e3:.2f} | {longest * 1e3:.2f} | {our_error:.3f} | {allocations:.0f} |")
        print(f"| {case} | OpenCV | {seconds.mean() * 1e3:.2f} | {seconds.max() * 1e3:.2f} | {their_error:.3f} | |")
        passed &= mean <= seconds.mean() and allocations == 0 and np.array_equal(np.isnan(ours), np.isnan(truth))
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
