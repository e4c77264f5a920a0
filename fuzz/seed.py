"""Fills fuzz/corpus with small, sound files for each target."""

import json
import re
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FILES = ROOT / "crates/posewright/tests/properties/files"
# libFuzzer is slow on long inputs, and a few frames reach the same code.
MOST_BYTES = 24_000
CUT_BYTES = 12_000
TABLE_LINES = 3
# What parts the messages of one input, as src/live.rs has it.
MARK = b"\n--\n"
TARGETS = {
    "bvh": [".bvh"],
    "table": [".csv", ".tsv", ".txt"],
    "json": [".json", ".jsonl"],
    "ntu": [".skeleton"],
    "numpy": [".npy", ".npz"],
    "trc": [".trc"],
    "c3d": [".c3d"],
    "acclaim": [".asf"],
    "gltf": [".gltf", ".glb", ".vrm", ".vrma"],
    "fbx": [".fbx"],
    "library": [".pwl"],
}
SETTINGS = {
    "layout": [FILES / "layout.toml", *(ROOT / "crates/formats/layouts").glob("*.toml")],
    "humanoid_map": [FILES / "map.toml"],
    "warp_keys": [FILES / "keys.toml"],
    "rig": list((ROOT / "crates/puppet/rigs").glob("*.toml")),
    "aside": [FILES / "face.csv", FILES / "hand.jsonl"],
    "tracks": [FILES / "tracks.csv", FILES / "hand.jsonl"],
}
Seed = tuple[str, bytes]


def cut(path: Path) -> bytes | None:
    """The file, or its first frames, if its format allows a cut."""
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) <= MOST_BYTES or path.suffix in (".npy", ".c3d"):
        return data[:MOST_BYTES]
    if path.suffix in (".gltf", ".glb", ".vrm", ".vrma", ".fbx", ".npz", ".pwl"):
        return None
    if path.suffix in TARGETS["table"]:
        return b"".join(data.splitlines(keepends=True)[:TABLE_LINES])[:CUT_BYTES]
    return re.sub(rb"Frames:\s*\d+", b"Frames: 1", data[: data.rfind(b"\n", 0, CUT_BYTES) + 1]) or None


def from_folder(folder: Path) -> Iterator[Seed]:
    """Up to twelve files of each format from each folder below."""
    for inner in [folder, *sorted(path for path in folder.rglob("*") if path.is_dir())]:
        for target, suffixes in TARGETS.items():
            cuts = (cut(path) for path in sorted(inner.iterdir()) if path.suffix in suffixes)
            yield from islice(((target, data) for data in cuts if data), 12)
        for skeleton, motion in zip(sorted(inner.glob("*.asf")), sorted(inner.glob("*.amc")), strict=False):
            yield "acclaim", skeleton.read_bytes() + b"\f" + motion.read_bytes()[:3000]


def written(binary: Path) -> Iterator[Seed]:
    """What Posewright itself writes of a short walk."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(*words: str | Path) -> None:
            subprocess.run([binary, "--quiet", *words], cwd=folder, check=True)

        for suffix in ("bvh", "csv", "trc", "vrma"):
            run("convert", ROOT / "examples/walk.bvh", "--end", "0.1", "-o", f"walk.{suffix}")
        run("convert", FILES / "arm.fbx", "--fps", "2", "-o", "arm.glb")
        run("convert", FILES / "arm.fbx", "--fps", "2", "-o", "arm.gltf")
        run("convert", ROOT / "examples/walk.bvh", "--end", "0.8", "-o", "stride.bvh")
        run("library", "build", "stride.bvh", "-o", "stride.pwl")
        yield "library", (folder / "stride.pwl").read_bytes()
        yield from from_folder(folder)


def osc(address: str, *values: str | float) -> bytes:
    def text(word: str) -> bytes:
        return word.encode().ljust(len(word) // 4 * 4 + 4, b"\0")

    tags = "," + "".join("s" if isinstance(value, str) else "f" for value in values)
    parts = (text(value) if isinstance(value, str) else struct.pack(">f", value) for value in values)
    return text(address) + text(tags) + b"".join(parts)


def bundle(*parts: bytes) -> bytes:
    return b"#bundle\0" + struct.pack(">Q", 1) + b"".join(struct.pack(">I", len(part)) + part for part in parts)


def lines(*values: object) -> bytes:
    return b"".join(json.dumps(value).encode() + b"\n" for value in values)


def messages() -> Iterator[Seed]:
    frames = json.loads((FILES / "points.json").read_text())["frames"]
    bones = list(frames[0]["points"])
    pose = [osc("/VMC/Ext/Bone/Pos", bone, 0, 0.2, 0, 0, 0, 0, 1) for bone in bones]
    rest = [osc("/VMC/Ext/Root/Pos", "root", 0, 0, 0, 0, 0, 0, 1), osc("/VMC/Ext/Blend/Val", "Joy", 0.5)]
    yield "vmc", MARK.join(bundle(osc("/VMC/Ext/T", time), bundle(*pose), *rest) for time in (0.0, 0.03))

    yield "lines", lines(*frames)
    turns = {bone: [0, 0, 0.1, 0.995] for bone in bones}
    yield "lines", lines(*({"time": t, "hips": [0, 0.9, 0], "rotations": turns, "face": {"Joy": 1}} for t in (0, 0.1)))
    yield "lines", lines(*({"points": [*frame["points"].values(), [0, 0, 0, 0.5]]} for frame in frames))

    yield "spool", lines({"version": 1, "measure": "metres"}, *frames)
    joint = {"rotation": [0, 0, 0, 1], "offset": [0, 0.5, 0], "end": False}
    root = {**joint, "name": "a", "parent": None, "bones": ["Hips"]}
    skeleton = {"version": 1, "fps": 30, "skeleton": [root, {**joint, "name": "b", "parent": 0, "bones": []}]}
    yield "spool", lines(skeleton, *({"time": t, "pose": [[0, 0, 0, 1, 0, 1, 0], [0, 1, 0, 0]]} for t in (0, 0.1)))

    places = [point for point in frames[0]["points"].values() for _ in range(2)][:33]
    body = b"".join(struct.pack("<6f", x, -y, z, 0.5, 0.5, 0.9) for x, y, z in places)
    yield "socket", MARK.join(struct.pack("<4BIdHH", 1, 1, 0, 0, n, n / 30, 640, 480) + body for n in range(3))
    pixels = b"".join(colour * 64 for colour in (b"\xff\0\0\xff", b"\0\xff\0\xff", b"\0\0\xff\xff", b"\x80" * 4))
    yield "socket", MARK.join(struct.pack("<4BIdHH", 2, 0, 0, 0, n, n / 30, 16, 16) + pixels for n in range(2))
    yield "socket", lines({"type": "begin", "take": "a-1", "name": "Take", "first": 0})
    yield "socket", lines({"type": "finish", "take": "a-1", "cut": 0.5})
    yield "socket", lines({"type": "settings", "settings": {"puppet": "robot", "mirror": True, "smoothing": 1}})

    yield "manifest", b'actor_type,actor,action,file,version\nchild,1,"a walk",a.bvh,1\nadult,2,a walk,a.bvh,\n'
    yield "prior", struct.pack("<3BBe", 0, 1, 0, 9, 2.0)


def seed(corpus: Path, binary: Path, data: Path | None) -> None:
    seeds = [*from_folder(FILES), *from_folder(ROOT / "examples"), *written(binary), *messages()]
    seeds += [(target, path.read_bytes()) for target, paths in SETTINGS.items() for path in sorted(paths)]
    for number, (target, contents) in enumerate([*seeds, *(from_folder(data) if data else [])]):
        (corpus / target).mkdir(parents=True, exist_ok=True)
        (corpus / target / f"seed-{number}").write_bytes(contents)
