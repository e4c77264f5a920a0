"""Stand-ins for the files that the manual's commands name."""

import json
import math
import re
import shutil
import subprocess
from pathlib import Path

FROM_EXAMPLES = {
    "jumping-jacks.csv": ["take.csv", "kinect.csv", "takes/one.csv", "takes/two.csv"],
    "walk.bvh": ["walk.bvh", "clips/walk.bvh", "dances/walk.bvh"],
    "jump.bvh": ["jump.bvh", "dances/jump.bvh"],
    "wave.bvh": ["wave.bvh", "take.bvh", "repaired.bvh", "clips/wave.bvh"],
}
FROM_DATA = {
    "characters/kaykit-Knight.glb": ["hero.glb"],
    "characters/RobotExpressive.glb": ["knight.glb"],
    "characters/Fox.glb": ["Fox.glb"],
    "characters/vrm0-cryptovoxels.vrm": ["avatar.vrm", "child.vrm"],
    "sensors/markers-cmu.c3d": ["walk.c3d"],
    "sensors/mediapipe-wide.csv": ["landmarks.csv"],
    "sensors/mediapipe-gaps.json": ["landmarks.json"],
    "asf-amc/02.asf": ["02.asf"],
    "asf-amc/02_01.amc": ["02_01.amc"],
}
MADE = """
convert take.csv -o jacks.bvh
library build clips -o L.pwl
scale wave.bvh --factor 0.8 -o clips/small-wave.bvh
study new motions -o viewers.db
convert walk.bvh --mirror -o right.bvh
convert walk.bvh --start 0.5 -o left.bvh
scale walk.bvh --factor 1.1 -o stroll.bvh
convert wave.bvh --end 2 -o out.bvh
convert wave.bvh --end 2.2 -o across.bvh
filter out.bvh --gains 1.2 -o high.bvh
filter out.bvh --gains 0.8 -o ahead.bvh
"""
# MediaPipe's 33 points of someone standing: the left side's x, then y down and z, in metres.
FACE = [(0.0, -0.62, -0.1), *[(side * 0.03, -0.66, -0.08) for side in (1, 1, 1, -1, -1, -1)]]
PAIRS = [(0.08, -0.64, 0), (0.02, -0.58, -0.09), (0.18, -0.48, 0), (0.22, -0.2, 0), (0.24, 0.04, -0.04)]
PAIRS += [(0.25, 0.12, -0.03), (0.24, 0.13, -0.07), (0.22, 0.08, -0.08), (0.1, 0, 0), (0.1, 0.42, -0.02)]
PAIRS += [(0.1, 0.82, 0.02), (0.1, 0.87, 0.06), (0.11, 0.89, -0.14)]


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def write_hand(desk: Path) -> None:
    """A video of three coloured fingertips, and the landmarks of a bare hand."""
    tips = [("red", 110, 130), ("green", 155, 80), ("blue", 190, 80)]
    boxes = ",".join(f"drawbox={x}:{y}:12:12:{colour}:fill" for colour, x, y in tips)
    source = f"color=0xc8a087:320x240:30:1,{boxes}"
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, desk / "hand.mp4"], check=True)
    for name in ("body.mp4", "arm.mp4"):
        copy(desk / "hand.mp4", desk / name)
    rays = [
        (math.sin(angle) * step, math.cos(angle) * step) for angle in (-0.9, -0.3, 0, 0.25, 0.5) for step in range(2, 6)
    ]
    hand = [{"x": 0.5 + 0.04 * x, "y": 0.8 - 0.07 * y, "z": 0} for x, y in [(0.0, 0.0), *rays]]
    (desk / "bare-hand.json").write_text(json.dumps([{"time": frame / 30, "landmarks": hand} for frame in range(30)]))


def write_tracker(desk: Path, binary: Path) -> None:
    """A tracker's script, and the spool that a killed stream leaves."""
    body = [*FACE, *[(side * x, y, z) for x, y, z in PAIRS for side in (1, -1)]]
    lines = "\n".join(json.dumps({"time": frame / 30, "points": body}) for frame in range(60))
    (desk / "track.py").write_text(f"print({lines!r})")
    command: list[str | Path] = [
        binary,
        "-q",
        "stream",
        "wave.bvh",
        "--to",
        "avatar.vrm",
        "--json",
        "-",
        "-o",
        "killed.glb",
    ]
    with subprocess.Popen(command, cwd=desk, stdout=subprocess.PIPE) as stream:
        assert stream.stdout is not None
        for _ in range(20):
            stream.stdout.readline()
        stream.kill()


def furnish(desk: Path, binary: Path, data: Path, repository: Path) -> None:
    shutil.copytree(repository / "examples", desk / "examples")
    for folder, files in ((desk / "examples", FROM_EXAMPLES), (data, FROM_DATA)):
        for source, names in files.items():
            for name in names:
                copy(folder / source, desk / name)
    for group in ("adults", "children"):
        takes = sorted((data / "kinder-gator" / group).glob("*.csv"))
        actors = [take.name.split("_")[0] for take in takes]
        complete = sorted({actor for actor in actors if actors.count(actor) == 6})[:4]
        for take, actor in zip(takes, actors, strict=True):
            if actor in complete:
                copy(take, desk / group / take.name)
        for action in ("walk", "wave"):
            copy(desk / f"{action}.bvh", desk / "motions" / group / f"one_{action}.bvh")
    for line in MADE.strip().splitlines():
        subprocess.run([binary, "-q", *line.split()], cwd=desk, check=True)
    keys = re.findall(
        r"```toml\n(.*?)```", (repository / "docs/reference/editing.md").read_text(encoding="utf-8"), re.DOTALL
    )
    (desk / "keys.toml").write_text(keys[0])
    (desk / "livelink.csv").write_text("Timecode,BlendShapeCount,JawOpen\n00:00:00:00,1,0\n00:00:01:45,1,0.8\n")
    write_hand(desk)
    write_tracker(desk, binary)
