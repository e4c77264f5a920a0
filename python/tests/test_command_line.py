"""Python writes the same bytes as the command line."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import posewright as pw
from posewright import load, load_character, load_clip

Command = Callable[[str], str]

CASES: list[tuple[str, str, Callable[[], Any]]] = [
    ("repair take.csv", "bvh glb csv vrma", lambda: pw.repair(load("take.csv"))),
    ("repair take.csv --live", "csv bvh", lambda: pw.repair(load("take.csv"), live=True)),
    (
        "repair take.csv --strength 1.5 --protect LeftArm@0.5-1 --force Head --keep-space",
        "trc",
        lambda: pw.repair(
            load("take.csv"),
            strength=1.5,
            protect=pw.Selection("LeftArm", start=0.5, end=1),
            force="Head",
            keep_space=True,
        ),
    ),
    ("repair figure.glb", "glb", lambda: pw.repair(load("figure.glb"))),
    ("convert take.csv --fps 24", "bvh", lambda: pw.solve(pw.load_take("take.csv").resample(24))),
    ("convert walk.bvh --start 0.5 --end 2 --mirror", "gltf", lambda: load_clip("walk.bvh").trim(0.5, 2).mirror()),
    (
        "convert walk.bvh --out-unit m --out-up z --rotation-order XYZ",
        "bvh",
        lambda: load_clip("walk.bvh").with_notation(unit="m", up="z", rotation_order="XYZ"),
    ),
    (
        "retarget wave.bvh --to figure.glb",
        "glb bvh",
        lambda: pw.retarget(load("wave.bvh"), load_character("figure.glb")),
    ),
    (
        "retarget take.csv --to stride.bvh --in-place",
        "bvh",
        lambda: pw.retarget(load("take.csv"), load_character("stride.bvh"), in_place=True),
    ),
    ("warp wave.bvh --keys keys.toml", "bvh", lambda: pw.warp(load("wave.bvh"), "keys.toml")),
    ("filter figure.glb --lowpass 3", "glb", lambda: pw.filter(load("figure.glb"), lowpass=3)),
    ("filter walk.bvh --gains 1,1.5,1,0.5", "bvh", lambda: pw.filter(load("walk.bvh"), gains=[1, 1.5, 1, 0.5])),
    ("spectrum walk.bvh", "svg csv", lambda: pw.spectrum(load("walk.bvh"))),
    ("blend walk.bvh stride.bvh --weights 1,3", "bvh", lambda: pw.blend(map(load, ["walk.bvh", "stride.bvh"]), [1, 3])),
    ("transition walk.bvh jump.bvh", "bvh", lambda: pw.transition(load("walk.bvh"), load("jump.bvh"))),
    ("loop walk.bvh --repeat 2", "bvh", lambda: pw.cycle(load("walk.bvh"), repeats=2)),
    ("scale jump.bvh --age 6 --childlike 0.8", "bvh", lambda: pw.scale(load("jump.bvh"), age=6, childlike=0.8)),
    ("scale figure.glb --height 2", "glb", lambda: pw.scale(load("figure.glb"), height=2)),
    ("scale jump.bvh --to figure.glb", "glb", lambda: pw.scale(load("jump.bvh"), to=load_character("figure.glb"))),
    ("library build walk.bvh wave.bvh", "pwl", lambda: pw.build_library(["walk.bvh", "wave.bvh"])),
    ("puppet hand.csv --rig squid", "glb bvh", lambda: pw.load_puppet("squid").perform(pw.load_hand("hand.csv"))),
    (
        "preview take.csv figure.glb --height 96 --frames 2",
        "png",
        lambda: pw.preview(load("take.csv"), load("figure.glb"), height=96, frames=2),
    ),
]


def same(command: Command, line: str, name: str, save: Callable[[str], object]) -> None:
    command(f"{line} {name}")
    theirs = Path(name).read_bytes()
    Path(name).unlink()
    save(name)
    is_same = Path(name).read_bytes() == theirs
    assert is_same, name


@pytest.mark.parametrize(("line", "extensions", "make"), CASES, ids=[case[0] for case in CASES])
def test_a_verb_gives_the_same_bytes(command: Command, line: str, extensions: str, make: Callable[[], Any]) -> None:
    result = make()
    for extension in extensions.split():
        same(command, f"{line} -o", f"out.{extension}", result.save)


def test_the_side_files_are_the_same(command: Command, repaired: pw.Repaired) -> None:
    same(command, "repair take.csv -o out.bvh --report", "report.html", repaired.report.save)
    same(command, "repair take.csv --own-form -o", "own.csv", repaired.save_in_own_form)
    features = pw.load_hand("hand.csv").features(palm=(160, 190), smoothing=0)
    same(command, "puppet hand.csv --palm 160,190 --smoothing 0 --features", "features.csv", features.save)


def test_a_library_gives_the_same_hits_and_the_same_repair(command: Command, take: pw.Take) -> None:
    command("library build walk.bvh wave.bvh jump.bvh -o all.pwl")
    library = pw.load_library("all.pwl")
    theirs, ours = json.loads(command("find stride.bvh --library all.pwl --json")), library.find(load("stride.bvh"))
    assert [(hit["clip"], hit["start"]) for hit in theirs] == [(hit.source, round(hit.start, 4)) for hit in ours] != []
    nearest = pw.repair(take, library=library, method="nearest", beta=2, distance_weights={"Head": 0})
    flags = "--library all.pwl --method nearest --beta 2 --distance-weights Head=0"
    same(command, f"repair take.csv {flags} -o", "out.bvh", nearest.save)
