"""Saving loses nothing."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import posewright as pw
from posewright import load

MADE_FROM: list[tuple[str, Callable[[], Any]]] = [
    ("take.csv", lambda: pw.load_take("take.csv").trim(1)),
    ("take.csv", lambda: pw.repair(load("take.csv")).trim(0, 1)),
    ("take.csv", lambda: pw.spectrum(load("take.csv"))),
    ("hand.csv", lambda: pw.load_hand("hand.csv").features()),
    ("hand.csv", lambda: pw.load_puppet().perform(pw.load_hand("hand.csv"))),
    ("jump.bvh", lambda: pw.transition(load("walk.bvh"), load("jump.bvh"))),
    ("stride.bvh", lambda: pw.blend([load("walk.bvh"), load("stride.bvh")])),
    ("stride.bvh", lambda: pw.retarget(load("walk.bvh"), pw.load_character("stride.bvh"))),
    ("figure.glb", lambda: pw.scale(load("figure.glb"), age=5)),
]


@pytest.mark.parametrize(("name", "make"), MADE_FROM)
def test_an_input_is_replaced_only_on_request(name: str, make: Callable[[], Any]) -> None:
    result, before = make(), Path(name).read_bytes()
    with pytest.raises(pw.UsageError, match="`overwrite`"):
        result.save(Path(name).absolute())
    assert Path(name).read_bytes() == before
    result.save(name, overwrite=True)
    assert Path(name).read_bytes() != before


def test_a_repairs_other_outputs_spare_the_take() -> None:
    repaired = pw.repair(load("take.csv"))
    for save in (repaired.save_in_own_form, repaired.report.save):
        with pytest.raises(pw.UsageError, match="overwritten"):
            save("take.csv")


def test_each_clip_joins_those_in_the_characters_own_file() -> None:
    figure = pw.load_character("figure.glb")
    for name in ("wave", "jump"):
        pw.retarget(load(f"{name}.bvh"), figure).save("figure.glb", clip_name=name)
    assert pw.load_character("figure.glb").clip_names == ("figure", "wave", "jump")
    with pytest.warns(pw.MotionWarning, match="2 of the character's own clips are left out; give `keep_clips`"):
        load("figure.glb").save("one.glb")
