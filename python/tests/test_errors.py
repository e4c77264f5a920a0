import logging
import pickle
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import posewright as pw

anything: Any = pw
STICK = pw.Skeleton(["a", "b"], [-1, 0], [[0, 0, 0], [0, 1, 0]])
STILL = np.tile([0, 0, 0, 1], (30, 2, 1))

REFUSALS: list[tuple[type[Exception], str, Callable[[Any, Any], object]]] = [
    (FileNotFoundError, "absent.bvh", lambda take, clip: pw.load("absent.bvh")),
    (pw.InputError, "no skeleton", lambda take, clip: pw.load_character("take.csv")),
    (pw.InputError, "mediapipe", lambda take, clip: pw.Take(take.positions, layout="mediapype")),
    (pw.NoBodyError, "Hips", lambda take, clip: pw.repair(pw.Clip(STICK, STILL, fps=30))),
    (pw.MotionError, "past the last", lambda take, clip: clip.trim(100)),
    (pw.PosewrightError, "nowhere", lambda take, clip: clip.save("nowhere/out.bvh")),
    (pw.UsageError, "solve", lambda take, clip: take.save("out.bvh")),
    (pw.UsageError, "bvh", lambda take, clip: clip.save("out.docx")),
    (ValueError, "strength", lambda take, clip: pw.repair(take, strength=np.nan)),
    (ValueError, "travel: .*auto.*feet.*none", lambda take, clip: anything.solve(take, travel="hips")),
    (ValueError, "LeftHand", lambda take, clip: pw.repair(take, protect="Paw")),
    (ValueError, "shape", lambda take, clip: pw.Take(np.zeros((4, 17)))),
    (ValueError, "complex", lambda take, clip: pw.Take(np.zeros((4, 17, 3), complex))),
    (ValueError, "fall", lambda take, clip: pw.Take(take.positions, times=-take.times)),
    (ValueError, "`a`|a ", lambda take, clip: pw.Clip(STICK, 0 * STILL, fps=30)),
    (ValueError, "fps", lambda take, clip: clip.resample(0)),
    (ValueError, "parent", lambda take, clip: pw.Skeleton(["a", "b"], [1, -1], np.zeros((2, 3)))),
    (ValueError, "repeat", lambda take, clip: pw.cycle(clip, repeats=-1)),
    (ValueError, "only one", lambda take, clip: pw.scale(clip, factor=2, age=5)),
    (ValueError, "lowpass", lambda take, clip: pw.filter(clip)),
    (ValueError, "weight", lambda take, clip: pw.blend([clip, clip], [1])),
    (ValueError, "clip", lambda take, clip: pw.blend([])),
    (ValueError, "needs a time", lambda take, clip: pw.warp(clip, pw.Reach("LeftHand"))),
    (ValueError, "trimmed", lambda take, clip: pw.solve(take.trim(1)).save_in_own_form("own.csv")),
    (ValueError, "not the one", lambda take, clip: pw.solve(take.trim(1)).in_form_of(take)),
    (pw.MotionError, "`factor`", lambda take, clip: pw.scale(pw.Clip(STICK, STILL, fps=30), height=1)),
    (ValueError, "`height`", lambda take, clip: pw.preview(clip, height=5)),
    (TypeError, "function", lambda take, clip: pw.Character()),
    (TypeError, "strenght", lambda take, clip: anything.repair(take, strenght=2)),
    (TypeError, "strength", lambda take, clip: anything.repair(take, strength="high")),
    (TypeError, "open the file", lambda take, clip: anything.repair("take.csv")),
    (TypeError, "load_library", lambda take, clip: anything.repair(take, library="all.pwl")),
    (TypeError, "Take", lambda take, clip: pw.solve(clip)),
]


@pytest.mark.parametrize(("kind", "words", "call"), REFUSALS)
def test_bad_input_is_refused_by_name(
    take: pw.Take, walk: pw.Clip, kind: type[Exception], words: str, call: Callable[[Any, Any], object]
) -> None:
    with pytest.raises(kind, match=words):
        call(take, walk)


@pytest.mark.parametrize("name", ["broken.bvh", "absent.bvh"])
def test_an_error_keeps_its_file_and_line_through_a_pickle(name: str) -> None:
    Path("broken.bvh").write_text("HIERARCHY\nROOT Hips\n{\nOFFSET 0 zero 0\n")
    with pytest.raises(pw.InputError) as caught:
        pw.load(name)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), str(error), error.path) == (caught.type, str(caught.value), Path(name))
    assert error.line == (4 if name == "broken.bvh" else None)


def test_a_guess_names_its_keyword_is_logged_and_is_carried_on(take: pw.Take, caplog: pytest.LogCaptureFixture) -> None:
    with caplog.at_level(logging.INFO, "posewright"):
        untimed = pw.Take(take.positions, names=take.names)
    (guess,) = (note for note in untimed.notes if note.keywords == ("fps",))
    assert ("up", "keep_space") in [note.keywords for note in pw.solve(untimed).notes]
    assert "override with fps=" in caplog.text
    assert guess in pw.filter(untimed, lowpass=5).mirror().notes


def test_a_warning_points_at_the_callers_line(walk: pw.Clip) -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warped = pw.warp(walk, pw.Reach("LeftHand", (9, 9, 9), time=1))
    assert (caught[0].category, caught[0].filename) == (pw.MotionWarning, __file__)
    assert not warped.notes[-1].is_guess
    assert warped.residuals[0].out_of_reach
