"""Follow markers painted on a real hand, and real tape in a photograph.

MediaPipe finds the fingertips in the video. Discs are painted there, lit as the skin under them is and smeared along
their motion, and the result is compressed as a camera would. The landmarks also go through as a bare hand.

It needs `pip install mediapipe==0.10.14`, which brings OpenCV and carries its own model.

Usage: python checks/puppet.py POSEWRIGHT DATA/video OUT_FOLDER
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Picture = NDArray[np.uint8]

TIPS = [4, 8, 12]
# Blue, green, red, as OpenCV has them.
PAINT = np.array([[45, 35, 185], [80, 140, 40], [170, 70, 40]], float)
RADIUS = 8.0
# The share of a frame's time for which the shutter is open, and the instants that stand for it.
SHUTTER = np.linspace(-0.25, 0.25, 9)
# Each third of the photograph: its left edge, and the middles of its three pieces of tape as a model read them.
PHOTO = [
    (0, [(66, 259), (180, 253), (227, 81)]),
    (314, [(376, 221), (492, 215), (532, 76)]),
    (630, [(737, 289), (843, 276), (874, 68)]),
]
WRONG_PIXELS = 8.0
# Half the width of the narrowest piece of tape.
ON_TAPE_PIXELS = 14.0


def read_frames(path: Path) -> list[Picture]:
    capture, frames = cv2.VideoCapture(str(path)), []
    while (frame := capture.read())[0]:
        frames.append(np.asarray(frame[1], np.uint8))
    return frames


def find_landmarks(frames: list[Picture], cache: Path) -> Floats:
    """Pixels, by frame and landmark, with NaN where there is no hand. `cache` keeps them as a bare hand's file."""
    height, width = frames[0].shape[:2]
    if not cache.exists():
        import mediapipe

        detector = mediapipe.solutions.hands.Hands(max_num_hands=1, model_complexity=0)
        results = (detector.process(frame[..., ::-1].copy()).multi_hand_landmarks or [] for frame in frames)
        hands = [[[[p.x, p.y, p.z] for p in hand.landmark] for hand in result] for result in results]
        cache.write_text(json.dumps({"fps": 30, "width": width, "height": height, "frames": hands}))
    found = [hands[0] if hands else np.full((21, 3), np.nan) for hands in json.loads(cache.read_text())["frames"]]
    return np.asarray(np.array(found)[..., :2] * [width, height], float)


def paint(frames: list[Picture], tips: Floats) -> tuple[list[Picture], NDArray[np.bool_]]:
    """The frames with markers, and which markers are clear of the others and of the edge."""
    speeds, painted = np.nan_to_num(np.gradient(tips, axis=0)), []
    for number, frame in enumerate(frames):
        picture = frame.astype(np.float32)
        for tip, speed, colour in zip(tips[number], speeds[number], PAINT, strict=True):
            if np.isnan(tip).any():
                continue
            reach = RADIUS + np.abs(speed) / 4 + 2
            low, high = (np.clip(tip + side * reach, 0, frame.shape[1::-1]).astype(int) for side in (-1, 1))
            y, x = np.mgrid[low[1] : high[1], low[0] : high[0]]
            places = tip + SHUTTER[:, None] * speed
            cover = np.mean([np.clip(RADIUS + 0.5 - np.hypot(x - u, y - v), 0, 1) for u, v in places], 0)[..., None]
            light = np.clip(picture[y, x].mean(2, keepdims=True) / 130, 0.5, 1.2)
            picture[y, x] += cover * (colour * light - picture[y, x])
        painted.append(np.clip(picture * (0.85 + 0.25 * np.sin(number / 25)), 0, 255).astype(np.uint8))
    gaps = np.linalg.norm(tips[:, :, None] - tips[:, None], axis=3) + 1e3 * np.eye(3)
    inside = ((tips > RADIUS) & (tips < np.array(frames[0].shape[1::-1]) - RADIUS)).all(2)
    return painted, (gaps.min(2) > 2 * RADIUS) & inside


def write_video(frames: list[Picture], path: Path) -> None:
    height, width = frames[0].shape[:2]
    command = f"ffmpeg -v error -y -f rawvideo -pix_fmt bgr24 -s {width}x{height} -r 30 -i - -preset ultrafast"
    subprocess.run([*command.split(), "-pix_fmt", "yuv420p", str(path)], input=np.array(frames).tobytes(), check=True)


def track(binary: Path, source: Path, *flags: str) -> Floats:
    tracks, features = source.with_suffix(".tracks.csv"), source.with_suffix(".features.csv")
    subprocess.run([binary, "puppet", source, "--tracks", tracks, "--features", features, *flags], check=True)
    return np.genfromtxt(tracks, delimiter=",", skip_header=1, ndmin=2)[:, 1:].reshape(-1, 3, 2)


def ringed(picture: Picture, points: Floats) -> Picture:
    picture = picture.copy()
    for x, y in points[~np.isnan(points).any(1)]:
        cv2.circle(picture, (round(x), round(y)), 16, (0, 255, 255), 2)
    return picture


def check_video(binary: Path, data: Path, out: Path) -> bool:
    frames = read_frames(data / "handpose3d_cam0_test.mp4")
    truth = find_landmarks(frames, out / "landmarks.json")[:, TIPS]
    painted, clear = paint(frames, truth)
    write_video(painted, out / "painted.mp4")
    found = track(binary, out / "painted.mp4")
    subprocess.run([binary, "puppet", out / "landmarks.json", "--features", out / "bare.csv"], check=True)
    shown = [ringed(painted[i], found[i])[::2, ::2] for i in np.linspace(0, len(frames) - 1, 20).astype(int)]
    cv2.imwrite(str(out / "video.png"), np.vstack([np.hstack(shown[row : row + 5]) for row in range(0, 20, 5)]))

    error, reported = np.linalg.norm(found - truth, axis=2), ~np.isnan(found[..., 0])
    right = error < WRONG_PIXELS
    share, wrong = right[clear].mean(), (reported & ~right).sum()
    median, high = np.percentile(error[right & clear], [50, 95])
    print(f"video: {share:.1%} of {clear.sum()} markers found, {wrong} wrong; {median:.2f} px median, {high:.2f} p95")
    return bool(share > 0.95 and wrong < 0.02 * clear.sum() and median < 1)


def check_photo(binary: Path, data: Path, out: Path) -> bool:
    photo = np.asarray(cv2.imread(str(data / "sen_tape_palm_and_fingertip.jpg")), np.uint8)
    errors, everywhere = [], []
    for left, middles in PHOTO:
        truth = np.array(middles, float) - [left, 0]
        cv2.imwrite(str(out / "tape.png"), photo[:, left : left + 314])
        picks = ",".join(f"{value:.0f}" for value in (truth + [6, 12]).flat)
        found = track(binary, out / "tape.png", "--pick", picks)[0]
        errors.extend(np.linalg.norm(found - truth, axis=1))
        everywhere.extend(found + [left, 0])
    cv2.imwrite(str(out / "photo.png"), ringed(photo, np.array(everywhere)))
    print(f"photo: {len(errors)} pieces of tape, at most {np.max(errors):.1f} px from their middles")
    return bool(np.max(errors) < ON_TAPE_PIXELS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("binary", "data", "out"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    passed = [check(args.binary.resolve(), args.data, args.out) for check in (check_video, check_photo)]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
