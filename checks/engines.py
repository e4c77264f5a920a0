"""Checks what Posewright writes against Khronos's validator, Blender, and three.js with three-vrm.

    python checks/engines.py --bin target/release/posewright DATA_FOLDER

It needs `blender` and `node` on the path, and `npm ci --prefix tools`. It exits with 1 on a new validation error, on a
joint or an FBX's skin more than a millimetre out, or if a file that it spoils on purpose gets through.
"""

import argparse
import csv
import json
import math
import re
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOOLS = HERE.parent / "tools"
TOLERANCE_METRES = 1e-3
# Frames compared in each file, the first and the last among them.
SAMPLES = 12
# Every humanoid has this many bones, so fewer names in common means that an engine lost some.
HUMANOID_BONES = 15
TIMEOUT_SECONDS = 600
BLENDER, THREE = "Blender", "three.js"

TAKE = "kinder-gator/adults/921_Do-two-jumping-jacks.csv"
# Between them: rotation orders that differ by joint, position channels on every joint, fingers, and no end sites.
BVH_FILES = ["fair-mixed-orders", "six-channel-walk", "mocopi", "azure-kinect-no-end-sites"]
HUMANOIDS = [
    "CesiumMan.glb",
    "RiggedFigure.glb",
    "RobotExpressive.glb",
    "cesium_man_embedded.gltf",
    "kaykit-Knight.glb",
    "mesh2motion-human-male.glb",
    "mesh2motion-rig-human.glb",
    "quaternius/AnimationLibrary_Godot_Standard.gltf",
    "fbx/walk-binary.fbx",
    "vrm0-cryptovoxels.vrm",
    "vrm0-sphere.vrm",
    "vrm0-triangle.vrm",
    "vrm1-debug-robot.vrm",
    "vrm1-isBinary-Overrides.vrm",
]
# A player scales a VRMA's travel by the height of the avatar's hips, and this avatar's lie on the floor.
CANNOT_PLAY_VRMA = "vrm0-triangle.vrm"
# Blender exports these as FBX: one has a texture and props on its bones, the other a turned armature.
THROUGH_FBX = ["kaykit-Knight.glb", "RiggedFigure.glb"]
# Posewright writes these as FBX. Between them: a turned armature, props, morphs, an FBX's own skin and a VRM 1.
AS_FBX = ["CesiumMan.glb", "RobotExpressive.glb", "kaykit-Knight.glb", "mesh2motion-human-male.glb", "walk-binary.fbx"]
AS_FBX += ["vrm1-debug-robot.vrm"]
FBX_FILES = ["walk-binary.fbx", "sausage-7500-binary.fbx"]

# For each joint's name, its place in metres at each sampled frame.
Joints = dict[str, list[list[float]]]


@dataclass(frozen=True)
class Positions:
    """Some frames of a CSV of Posewright's."""

    times: list[float]
    frame_time: float
    joints: Joints


@dataclass(frozen=True)
class Case:
    """A file, where its joints are meant to be, and who is to play it."""

    file: Path
    expected: Positions
    engines: tuple[str, ...]
    # The character that it was written into, whose own validation errors are forgiven.
    original: Path | None = None
    # The avatar that plays a VRMA.
    avatar: Path | None = None
    # Where Blender is to export it as FBX.
    fbx: Path | None = None
    # The GLB whose skin it is to have.
    twin: Path | None = None


@dataclass(frozen=True)
class Verdict:
    passed: bool
    text: str


@dataclass(frozen=True)
class Posewright:
    """The binary, and the folder that it writes to."""

    binary: Path
    folder: Path

    def write(self, name: str, *arguments: str | Path) -> Path:
        run(self.binary, "--quiet", *arguments, "-o", self.folder / name)
        return self.folder / name

    def positions(self, name: str, *arguments: str | Path) -> Positions:
        with self.write(f"{name}.csv", *arguments).open(newline="") as file:
            rows = list(csv.DictReader(file))
        frame_time = float(rows[-1]["time"]) / (len(rows) - 1)
        rows = [rows[round(sample * (len(rows) - 1) / (SAMPLES - 1))] for sample in range(SAMPLES)]
        names = [column.removesuffix(".x") for column in rows[0] if column.endswith(".x")]
        joints = {name: [[float(row[f"{name}.{axis}"]) for axis in "xyz"] for row in rows] for name in names}
        return Positions([float(row["time"]) for row in rows], frame_time, joints)


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    if done.returncode != 0:
        sys.exit(f"FAIL  {' '.join(map(str, command))}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def new_files(ours: Posewright, take: Path, data: Path) -> list[Case]:
    """Clips that are written with no character, and FBX files that are only read."""
    expected = ours.positions("take", "convert", take)
    cases = [
        Case(ours.write("new.glb", "convert", take), expected, (BLENDER, THREE), fbx=ours.folder / "from-blender.fbx"),
        Case(ours.write("new.gltf", "convert", take), expected, (BLENDER,)),
        Case(ours.write("new.vrma", "convert", take), expected, ()),
        Case(take, expected, (BLENDER,)),
    ]
    for name in BVH_FILES:
        # Blender's importer is told that a BVH is in centimetres with Y up, so Posewright is told the same.
        convert = ("convert", data / "bvh" / f"{name}.bvh", "--unit", "0.01", "--up", "y")
        expected = ours.positions(name, *convert)
        cases.append(Case(ours.write(f"{name}.bvh", *convert), expected, (BLENDER,)))
        cases.append(Case(ours.write(f"{name}.glb", *convert), expected, (THREE,)))
    for name in FBX_FILES:
        path = data / "characters" / "fbx" / name
        cases.append(Case(path, ours.positions(name, "convert", path), (BLENDER,)))
    return cases


def on_character(ours: Posewright, take: Path, character: Path) -> list[Case]:
    """The take written into a character and, for a VRM avatar, as a VRMA for it."""
    retarget, name = ("retarget", take, "--to", character), f"on-{character.stem}"
    expected = ours.positions(name, *retarget)
    fbx = ours.folder / f"{name}.fbx" if character.name in THROUGH_FBX else None
    original = None if character.suffix == ".fbx" else character
    cases = [Case(ours.write(f"{name}.glb", *retarget), expected, (BLENDER, THREE), original, fbx=fbx)]
    if character.name in AS_FBX:
        written = ours.write(f"{name}.ours.fbx", *retarget)
        cases.append(Case(written, expected, (BLENDER, THREE), twin=cases[0].file))
        # Posewright reads FBX with ufbx.
        cases.append(Case(ours.write(f"{name}.ufbx.glb", "convert", written), expected, (THREE,), twin=cases[0].file))
    if character.suffix == ".gltf":
        cases.append(Case(ours.write(f"{name}.gltf", *retarget), expected, (), original))
    if character.suffix == ".vrm":
        engines = () if character.name == CANNOT_PLAY_VRMA else (THREE,)
        cases.append(Case(ours.write(f"{name}.vrma", *retarget), expected, engines, avatar=character))
    return cases


def spoiled(case: Case) -> Case:
    """A new GLB with one bone 2 mm longer, and an animation's times stripped of the bounds that they must have."""
    data = case.file.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    document = json.loads(data[20:end])
    next(node for node in document["nodes"] if node["name"] == "LeftHand")["translation"][0] += 2 * TOLERANCE_METRES
    del document["accessors"][document["animations"][0]["samplers"][0]["input"]]["min"]
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + data[end:]
    path = case.file.with_name("spoiled.glb")
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    return replace(case, file=path, fbx=None)


def compare(found: Joints, expected: Positions) -> Verdict:
    # A node with no name is `Node_7` to the engines and `Node7` to Posewright.
    found = {re.sub(r"^Node_(\d+)$", r"Node\1", name): places for name, places in found.items()} | found
    shared = [name for name in expected.joints if name in found]
    if len(shared) < min(HUMANOID_BONES, len(expected.joints)):
        return Verdict(False, f"only {len(shared)} of {len(expected.joints)} joints were found")
    pairs = ((name, *pair) for name in shared for pair in zip(found[name], expected.joints[name], strict=True))
    gaps = [(math.dist(theirs, ours), name) for name, theirs, ours in pairs]
    gap, name = max(gaps, key=lambda pair: math.inf if math.isnan(pair[0]) else pair[0])
    return Verdict(
        gap <= TOLERANCE_METRES, f"{gap * 1000:.3f} mm at {name}, {len(shared)}/{len(expected.joints)} joints"
    )


def compare_skins(joints: Verdict, found: list[list[float]], expected: list[list[float]]) -> Verdict:
    """Adds to a verdict on the joints how far the skin's extent is from its twin's."""
    gaps = [abs(a - b) for one, other in zip(found, expected, strict=True) for a, b in zip(one, other, strict=False)]
    gap = max(gaps, default=math.inf)
    return Verdict(joints.passed and gap <= TOLERANCE_METRES, f"{joints.text}; skin {gap * 1000:.3f} mm")


def play(engine: str, cases: list[Case], folder: Path) -> dict[Path, Verdict]:
    """Has one process of the engine play every case that is meant for it."""
    cases = [case for case in cases if engine in case.engines]
    answers = [folder / f"{case.file.name}.{engine}.json" for case in cases]
    jobs = [
        {"file": case.file, "avatar": case.avatar, "fbx": case.fbx, "answer": answer}
        | {"times": case.expected.times, "frame_time": case.expected.frame_time}
        for case, answer in zip(cases, answers, strict=True)
    ]
    listing = folder / f"{engine}.json"
    listing.write_text(json.dumps(jobs, default=str))
    if engine == BLENDER:
        script = HERE / "play_in_blender.py"
        run("blender", "--background", "--factory-startup", "--python-exit-code", "1", "-P", script, "--", listing)
    else:
        run("node", TOOLS / "play-in-three.mjs", listing)
    verdicts, said = {}, {case.file: json.loads(path.read_text()) for case, path in zip(cases, answers, strict=True)}
    for case, answer in zip(cases, said.values(), strict=True):
        failed = "error" in answer
        verdicts[case.file] = Verdict(False, answer["error"]) if failed else compare(answer["joints"], case.expected)
        if case.twin and not failed:
            verdicts[case.file] = compare_skins(verdicts[case.file], answer["skin"], said[case.twin]["skin"])
    return verdicts


def validate(cases: list[Case]) -> dict[Path, Verdict]:
    """Counts each kind of error in a file against those in the character that it came from."""
    cases = [case for case in cases if case.file.suffix in (".glb", ".gltf", ".vrma")]
    paths = {path for case in cases for path in (case.file, case.original) if path}
    errors: dict[str, list[str]] = json.loads(run("node", TOOLS / "gltf-errors.mjs", *sorted(paths)))
    verdicts = {}
    for case in cases:
        own = errors[str(case.original)] if case.original else []
        new = Counter(errors[str(case.file)]) - Counter(own)
        text = f"new errors: {dict(new)}" if new else f"no new error ({len(own)} in the original)"
        verdicts[case.file] = Verdict(not new, text)
    return verdicts


def read_back(ours: Posewright, cases: list[Case]) -> dict[Path, Verdict]:
    """Has Posewright read the glTF that it wrote, and the FBX that Blender made of it."""
    files = [(case.file, case) for case in cases if case.file.suffix in (".glb", ".gltf")]
    files += [(case.fbx, case) for case in cases if case.fbx]
    return {path: compare(ours.positions(path.name, "convert", path).joints, case.expected) for path, case in files}


def check(ours: Posewright, data: Path) -> bool:
    # Blender's glTF importer counts in whole frames a second, so only such a clip comes out as FBX unchanged.
    take = ours.write("kinect.bvh", "convert", ours.write("repaired.bvh", "repair", data / TAKE), "--fps", "30")
    with ThreadPoolExecutor(2) as pool:
        written = pool.map(lambda name: on_character(ours, take, data / "characters" / name), HUMANOIDS)
        cases = new_files(ours, take, data) + [case for group in written for case in group]
        control = spoiled(cases[0])
        playing = {engine: pool.submit(play, engine, [*cases, control], ours.folder) for engine in (BLENDER, THREE)}
        validating = pool.submit(validate, [*cases, control])
        results = {engine: future.result() for engine, future in playing.items()} | {"validator": validating.result()}
    results["read back"] = read_back(ours, cases)
    failures = 0
    for checker, verdicts in results.items():
        for path, verdict in verdicts.items():
            is_control = path == control.file
            is_right = verdict.passed != is_control
            failures += not is_right
            remark = " (must be caught)" if is_control else ""
            print(f"{'ok' if is_right else 'FAIL':5} {checker:10} {path.name + remark:42} {verdict.text}")
    print(f"{sum(map(len, results.values()))} checks, {failures} failed")
    return failures == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, required=True, help="the posewright binary")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the files that were checked")
    parser.add_argument("data", type=Path, help="the folder that holds bvh/, characters/ and kinder-gator/")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return 0 if check(Posewright(arguments.bin.resolve(), folder), arguments.data.resolve()) else 1


if __name__ == "__main__":
    sys.exit(main())
