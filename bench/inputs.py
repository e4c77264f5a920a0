"""Inputs of any size for bench/verbs.py, made from one recording."""

import math
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from measure import run_timed

FPS = 30
# At the usual size. Each is multiplied by the scale.
CLIP_SECONDS = 60
VIDEO_SECONDS = 6
FILES = 50
ACTORS = 4
VIEWERS = 30
# These stay as they are.
SHORT_SECONDS = 5
QUERY_SECONDS = 3
ACTIONS = 6
# A sensor's error on each axis in metres, and how often and for how many frames it loses a joint.
NOISE = 0.01
LOSSES_A_FRAME = 0.1
LOST_FRAMES = 12
PROJECT = """version = 1
clip = [{ name = "shot", from = "points.csv", step = [{ do = "repair" }, { do = "retarget", to = "character.glb" }] }]
output = [{ from = "shot", file = "out.glb" }]
"""


def write_clip(source: Path, path: Path, seconds: int, skip: int = 0) -> None:
    """Play a BVH forward and back, so that it reaches any length with no jump."""
    header, _, motion = source.read_text().partition("Frames:")
    rows = motion.splitlines()[2:]
    there_and_back = rows + rows[-2:0:-1]
    frames = [there_and_back[(skip + frame) % len(there_and_back)] for frame in range(seconds * FPS)]
    path.write_text("\n".join([f"{header}Frames: {len(frames)}", f"Frame Time: {1 / FPS}", *frames, ""]))


def spoil(clean: Path, faulty: Path) -> None:
    """Give a points CSV a sensor's noise and gaps."""
    dice = random.Random(1)
    header, *lines = clean.read_text().splitlines()
    back_at = [0] * (header.count(",") // 3)
    rows = [header]
    for frame, line in enumerate(lines):
        time, *cells = line.split(",")
        if dice.random() < LOSSES_A_FRAME:
            back_at[dice.randrange(len(back_at))] = frame + LOST_FRAMES
        noisy = (f"{float(cell) + dice.gauss(0, NOISE):.4f}" for cell in cells)
        rows.append(",".join([time, *("" if frame < back_at[at // 3] else cell for at, cell in enumerate(noisy))]))
    faulty.write_text("\n".join([*rows, ""]))


def write_keys(path: Path, seconds: int) -> None:
    """A retime and a held hand in every ten seconds."""
    key = "[[retime]]\nfrom = {0}\nto = {0}.5\n[[reach]]\ntime = {1}\nuntil = {1}.5\njoint = 'RightHand'\n"
    path.write_text("".join(key.format(start + 2, start + 6) for start in range(0, seconds, 10)))


def write_tracks(path: Path, seconds: int) -> None:
    rows = ["time,thumb.x,thumb.y,index.x,index.y,middle.x,middle.y"]
    for time in (frame / FPS for frame in range(seconds * FPS)):
        cells = [time]
        for finger, heading in enumerate((-2.4, -1.7, -1.2)):
            angle, length = heading + 0.2 * math.sin(time), 130 + 20 * math.sin(time * (1.3 + finger))
            cells += [320 + 60 * math.sin(0.7 * time) + length * math.cos(angle), 380 + length * math.sin(angle)]
        rows.append(",".join(f"{cell:.4f}" for cell in cells))
    path.write_text("\n".join([*rows, ""]))


def write_face(path: Path, seconds: int) -> None:
    """A mouth that opens and shuts, as Live Link Face saves it."""
    rows = ["Timecode,BlendShapeCount,JawOpen"]
    for frame in range(60 * seconds):
        rows.append(f"00:{frame // 3600:02}:{frame // 60 % 60:02}:{frame % 60:02},1,{math.sin(frame / 9) ** 2:.3f}")
    path.write_text("\n".join([*rows, ""]))


def write_video(path: Path, seconds: int) -> None:
    """Three coloured markers that sway over a grey ground."""
    marks = [("red", 200, 260), ("0x00c000", 300, 200), ("blue", 380, 210)]
    boxes = ",".join(f"drawbox={x}:{y}:24:24:{colour}:fill" for colour, x, y in marks)
    scene = f"color=gray:720x480:r={FPS}:d={seconds},{boxes},crop=640:480:40+40*sin(t):0"
    run_timed(["ffmpeg", "-f", "lavfi", "-i", scene, "-c:v", "mpeg4", "-q:v", "3", path])


def add_viewers(study: Path, viewers: int) -> None:
    """Simulated participants, who answer every stimulus and are mostly right."""
    dice = random.Random(1)
    with closing(sqlite3.connect(study)) as store, store:
        stimuli = store.execute("SELECT id, actor_type, action FROM stimuli").fetchall()
        for viewer in range(1, viewers + 1):
            person = "INSERT INTO participants (id, token_hash, code, label, simulated) VALUES (?, ?, ?, '', 1)"
            store.execute(person, (viewer, str(viewer), str(viewer)))
            for position, (stimulus, kind, action) in enumerate(stimuli):
                ticket, said_child = f"{viewer}-{position}", (kind == "child") == (dice.random() < 0.8)
                store.execute("INSERT INTO trials VALUES (?, ?, ?, ?)", (ticket, viewer, position, stimulus))
                answer = "INSERT INTO answers (ticket, said_child, said_action, confidence, seconds) VALUES (?,?,?,?,5)"
                store.execute(answer, (ticket, said_child, action, dice.randint(1, 7)))


def write_stimuli(source: Path, folder: Path, actors: int) -> None:
    for kind in ("child", "adult"):
        (folder / kind).mkdir(parents=True)
        for index in range(actors * ACTIONS):
            name = f"{kind}{index // ACTIONS}_action{index % ACTIONS}.bvh"
            write_clip(source, folder / kind / name, SHORT_SECONDS, skip=7 * index + (kind == "child"))


def prepare(posewright: Path, recording: Path, folder: Path, scale: int) -> None:
    """Fill `folder` with every input that the cases name."""

    def run(arguments: str) -> None:
        run_timed([posewright, *arguments.split()], folder)

    # An exporter's first frame is often a T-pose.
    source, seconds = folder / "source.bvh", CLIP_SECONDS * scale
    run_timed([posewright, "convert", recording, "--start", "0.1", "--fps", str(FPS), "-o", source])
    write_clip(source, folder / "clip.bvh", seconds)
    write_clip(source, folder / "other.bvh", seconds, skip=FPS // 2)
    write_clip(source, folder / "query.bvh", QUERY_SECONDS, skip=2 * FPS)
    for extension in ("csv", "trc", "glb"):
        run(f"convert clip.bvh -o clip.{extension}")
    run("convert query.bvh -o character.glb")
    spoil(folder / "clip.csv", folder / "points.csv")
    write_keys(folder / "keys.toml", seconds)
    (folder / "shot.toml").write_text(PROJECT)
    write_tracks(folder / "tracks.csv", seconds)
    write_face(folder / "face.csv", seconds)
    if shutil.which("ffmpeg"):
        write_video(folder / "hand.mp4", VIDEO_SECONDS * scale)

    (folder / "clips").mkdir()
    for index in range(FILES * scale):
        write_clip(source, folder / "clips" / f"{index}.bvh", SHORT_SECONDS, skip=7 * index)
    run("library build clips -o clips.pwl")
    run("library build source.bvh -o small.pwl")
    write_stimuli(source, folder / "stimuli", ACTORS * scale)
    run(f"study new stimuli --actors {ACTORS} -o answered.db")
    add_viewers(folder / "answered.db", VIEWERS * scale)
