"""Every step writes the same bytes from the command line, Python, a project and the studio."""

import json
import os
import re
import subprocess
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pytest

import posewright as pw
from posewright import load, load_character, load_clip

Command = Callable[[str], str]
Step = dict[str, Any]

# Generated from the engine's list of steps, and checked against it by the studio's tests.
STEP_TYPES = Path(__file__).parents[2] / "crates/studio/web/src/types.ts"


class Row(NamedTuple):
    """One job, as each front end is told it. The first file in `line` is the project's source."""

    line: str
    steps: list[Step]
    python: Callable[[], Any]
    extensions: str


def do(name: str, **options: object) -> Step:
    return {"do": name} | {key.rstrip("_"): value for key, value in options.items()}


ARM = pw.Selection("LeftArm", start=0.5, end=1)
ROWS = [
    Row("repair take.csv", [do("repair")], lambda: pw.repair(load("take.csv")), "bvh glb csv vrma"),
    Row("repair take.csv --live", [do("repair", live=True)], lambda: pw.repair(load("take.csv"), live=True), "csv bvh"),
    Row(
        "repair take.csv --strength 1.5 --protect LeftArm@0.5-1 --force Head --keep-space",
        [
            do(
                "repair",
                strength=1.5,
                protect=[{"joints": ["LeftArm"], "start": 0.5, "end": 1}],
                force=[{"joints": ["Head"]}],
                keep_space=True,
            )
        ],
        lambda: pw.repair(load("take.csv"), strength=1.5, protect=ARM, force="Head", keep_space=True),
        "trc",
    ),
    Row("repair figure.glb", [do("repair")], lambda: pw.repair(load("figure.glb")), "glb"),
    Row(
        "convert take.csv --fps 24",
        [do("resample", fps=24), do("solve")],
        lambda: pw.solve(pw.load_take("take.csv").resample(24)),
        "bvh",
    ),
    Row(
        "convert walk.bvh --start 0.5 --end 2 --mirror",
        [do("trim", start=0.5, end=2), do("mirror")],
        lambda: load_clip("walk.bvh").trim(0.5, 2).mirror(),
        "gltf",
    ),
    Row(
        "convert walk.bvh --out-unit m --out-up z --rotation-order XYZ",
        [do("notation", out_unit="m", out_up="z", rotation_order="XYZ")],
        lambda: load_clip("walk.bvh").with_notation(unit="m", up="z", rotation_order="XYZ"),
        "bvh",
    ),
    Row(
        "retarget wave.bvh --to figure.glb",
        [do("retarget", to="figure.glb")],
        lambda: pw.retarget(load("wave.bvh"), load_character("figure.glb")),
        "glb bvh",
    ),
    Row(
        "retarget take.csv --to stride.bvh --in-place",
        [do("retarget", to="stride.bvh", in_place=True)],
        lambda: pw.retarget(load("take.csv"), load_character("stride.bvh"), in_place=True),
        "bvh",
    ),
    Row(
        "warp wave.bvh --keys keys.toml",
        [do("warp", keys="keys.toml")],
        lambda: pw.warp(load("wave.bvh"), "keys.toml"),
        "bvh",
    ),
    # No verb or function is called `adjust`. On an untouched clip, it is the warp with the same key.
    Row(
        "warp wave.bvh --keys retime.toml",
        [do("adjust", retime=[{"from": 1, "to": 1.2}])],
        lambda: pw.warp(load("wave.bvh"), [pw.Retime(1, 1.2)]),
        "bvh",
    ),
    Row(
        "filter figure.glb --lowpass 3",
        [do("filter", lowpass=3)],
        lambda: pw.filter(load("figure.glb"), lowpass=3),
        "glb",
    ),
    Row(
        "filter walk.bvh --gains 1,1.5,1,0.5",
        [do("filter", gains=[1, 1.5, 1, 0.5])],
        lambda: pw.filter(load("walk.bvh"), gains=[1, 1.5, 1, 0.5]),
        "bvh",
    ),
    Row("spectrum walk.bvh", [do("spectrum")], lambda: pw.spectrum(load("walk.bvh")), "svg csv"),
    Row(
        "blend walk.bvh stride.bvh --weights 1,3",
        [do("blend", with_=["stride.bvh"], weights=[1, 3])],
        lambda: pw.blend(map(load, ["walk.bvh", "stride.bvh"]), [1, 3]),
        "bvh",
    ),
    Row(
        "transition walk.bvh jump.bvh",
        [do("transition", to="jump.bvh")],
        lambda: pw.transition(load("walk.bvh"), load("jump.bvh")),
        "bvh",
    ),
    Row("loop walk.bvh --repeat 2", [do("loop", repeat=2)], lambda: pw.cycle(load("walk.bvh"), repeats=2), "bvh"),
    Row(
        "loop walk.bvh --straight",
        [do("loop", straight=True)],
        lambda: pw.cycle(load("walk.bvh"), straight=True),
        "fbx",
    ),
    Row(
        "sequence walk.bvh jump.bvh wave.bvh --join 2:fade=0.3",
        [do("sequence", with_=["jump.bvh", "wave.bvh"], join=[{"after": 2, "fade": 0.3}])],
        lambda: pw.sequence(map(load, ["walk.bvh", "jump.bvh", "wave.bvh"]), joins=[None, {"fade": 0.3}]),
        "bvh",
    ),
    Row(
        "layer walk.bvh wave.bvh --joints RightArm --at 0.5",
        [do("layer", over="wave.bvh", joints=["RightArm"], at=0.5)],
        lambda: pw.layer(load("walk.bvh"), load("wave.bvh"), "RightArm", at=0.5),
        "bvh",
    ),
    Row(
        "face figure.glb --from face.csv --at 0.2 --morph jawOpen=smile",
        [do("face", from_="face.csv", at=0.2, morph=["jawOpen=smile"])],
        lambda: pw.face(load("figure.glb"), "face.csv", at=0.2, morphs={"jawOpen": "smile"}),
        "glb",
    ),
    Row("steer walk.bvh --turn 45", [do("steer", turn=45)], lambda: pw.steer(load("walk.bvh"), turn=45), "bvh"),
    Row(
        "steer walk.bvh --path path.csv",
        [do("steer", through=[[0, 0], [0.5, 2], [2, 4]])],
        lambda: pw.steer(load("walk.bvh"), path="path.csv"),
        "bvh",
    ),
    Row(
        "pack walk.bvh jump.bvh --names go,hop --to figure.glb --tolerance 1",
        [do("pack", with_=["jump.bvh"], names=["go", "hop"], to="figure.glb", tolerance=1)],
        lambda: pw.pack({"go": load("walk.bvh"), "hop": load("jump.bvh")}, load_character("figure.glb"), tolerance=1),
        "glb fbx",
    ),
    Row(
        "scale jump.bvh --age 6 --childlike 0.8",
        [do("scale", age=6, childlike=0.8)],
        lambda: pw.scale(load("jump.bvh"), age=6, childlike=0.8),
        "bvh",
    ),
    Row("scale figure.glb --height 2", [do("scale", height=2)], lambda: pw.scale(load("figure.glb"), height=2), "glb"),
    Row(
        "scale jump.bvh --to figure.glb",
        [do("scale", to="figure.glb")],
        lambda: pw.scale(load("jump.bvh"), to=load_character("figure.glb")),
        "glb",
    ),
    Row(
        "puppet hand.csv --rig squid",
        [do("hand"), do("perform", rig="squid")],
        lambda: pw.load_puppet("squid").perform(pw.load_hand("hand.csv")),
        "glb bvh",
    ),
    Row(
        "preview take.csv figure.glb --height 96 --frames 2",
        [do("preview", with_=["figure.glb"], height=96, frames=2)],
        lambda: pw.preview(load("take.csv"), load("figure.glb"), height=96, frames=2),
        "png",
    ),
]


def toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(entry)}" for key, entry in value.items()) + " }"
    return "[" + ", ".join(map(toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


def write_project(row: Row, names: list[str]) -> None:
    lines = ["version = 1", "[[clip]]", 'name = "out"', f"from = {toml(row.line.split()[1])}"]
    for step in row.steps:
        lines += ["[[clip.step]]", *(f"{key} = {toml(value)}" for key, value in step.items())]
    for name in names:
        lines += ["[[output]]", 'from = "out"', f"file = {toml(name)}"]
    Path("job.toml").write_text("\n".join(lines) + "\n")


@contextmanager
def studio(project: str) -> Iterator[Callable[..., bytes]]:
    """Serves `project`, and gives a function that asks one of its routes."""
    line = [os.environ["POSEWRIGHT_BIN"], "studio", project, "--port", "0", "--no-open"]
    # The routes need no page, and the program may have been built without one.
    environment = os.environ | {"POSEWRIGHT_PAGE_DIR": "page"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            assert server.stdout is not None
            address = server.stdout.readline().strip().rstrip("/")

            def ask(route: str, body: object = None) -> bytes:
                with direct.open(f"{address}/api/v1/{route}", json.dumps(body).encode() if body else None) as reply:
                    return bytes(reply.read())

            yield ask
        finally:
            server.kill()


def taken(name: str) -> bytes:
    """The file's bytes. It is deleted, so that the next front end must write its own."""
    data = Path(name).read_bytes()
    Path(name).unlink()
    return data


def test_every_step_has_a_row() -> None:
    steps = set(re.findall(r'"do": "(\w+)"', STEP_TYPES.read_text()))
    assert {step["do"] for row in ROWS for step in row.steps} == steps


@pytest.mark.parametrize("row", ROWS, ids=[row.line for row in ROWS])
def test_every_front_end_gives_the_same_bytes(command: Command, row: Row) -> None:
    Path("retime.toml").write_text("[[retime]]\nfrom = 1.0\nto = 1.2\n")
    Path("path.csv").write_text("x,z\n0,0\n0.5,2\n2,4\n")
    Path("face.csv").write_text("Timecode,JawOpen\n" + "".join(f"10:00:00:{n:02},{n / 60}\n" for n in range(60)))
    names, result = [f"out.{extension}" for extension in row.extensions.split()], row.python()
    write_project(row, names)
    command("run job.toml")
    expected = {name: taken(name) for name in names}
    with studio("job.toml") as ask:
        # The steps go to the page and come back, as at any edit.
        [take] = json.loads(ask("session"))["documents"]
        ask(f"takes/{take['id']}/steps", {"revision": take["revision"], "steps": take["steps"]})
        for name in names:
            made = {"studio": ask(f"export/{name}")}
            command(f"{row.line} -o {name}")
            made["command line"] = taken(name)
            result.save(name)
            made["Python"] = taken(name)
            differing = [front_end for front_end, data in made.items() if data != expected[name]]
            assert not differing, f"{name} is not the project's"


def same(command: Command, line: str, name: str, save: Callable[[str], object]) -> None:
    command(f"{line} {name}")
    theirs = taken(name)
    save(name)
    is_same = taken(name) == theirs
    assert is_same, name


def test_the_side_files_are_the_same(command: Command, repaired: pw.Repaired) -> None:
    same(command, "repair take.csv -o out.bvh --report", "report.html", repaired.report.save)
    same(command, "repair take.csv --own-form -o", "own.csv", repaired.save_in_own_form)
    same(command, "angles take.csv -o", "angles.mot", pw.angles(load("take.csv")).save)
    features = pw.load_hand("hand.csv").features(palm=(160, 190), smoothing=0)
    same(command, "puppet hand.csv --palm 160,190 --smoothing 0 --features", "features.csv", features.save)


def test_a_library_gives_the_same_hits_and_the_same_repair(command: Command, take: pw.Take) -> None:
    clips = ["walk.bvh", "wave.bvh", "jump.bvh"]
    same(command, f"library build {' '.join(clips)} -o", "all.pwl", pw.build_library(clips).save)
    pw.build_library(clips).save("all.pwl")
    library = pw.load_library("all.pwl")
    theirs, ours = json.loads(command("find stride.bvh --library all.pwl --json")), library.find(load("stride.bvh"))
    assert [(hit["clip"], hit["start"]) for hit in theirs] == [(hit.source, round(hit.start, 4)) for hit in ours] != []
    nearest = pw.repair(take, library=library, method="nearest", beta=2, distance_weights={"Head": 0})
    flags = "--library all.pwl --method nearest --beta 2 --distance-weights Head=0"
    same(command, f"repair take.csv {flags} -o", "out.bvh", nearest.save)
