from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import posewright as pw


@pytest.mark.parametrize(
    "disguise",
    [
        lambda array: array.astype(np.float64),
        lambda array: array.astype(">f4"),
        np.asfortranarray,
        lambda array: np.repeat(array[::-1], 2, axis=0)[::-2],
        lambda array: np.ma.masked_array(np.nan_to_num(array), np.isnan(array)),
        np.ndarray.tolist,
    ],
)
def test_any_dtype_and_stride_gives_the_same_take(take: pw.Take, disguise: Callable[[Any], Any]) -> None:
    again = pw.Take(disguise(take.positions), names=take.names, times=take.times)
    np.testing.assert_array_equal(again.positions, take.positions)


def test_arrays_repair_as_their_file_does(take: pw.Take, repaired: pw.Repaired) -> None:
    again = pw.Take(take.positions, names=take.names, times=take.times, confidence=take.confidence)
    np.testing.assert_allclose(pw.repair(again).positions, repaired.positions, atol=1e-4)


def test_a_layout_names_the_points_as_it_does_in_a_file(walk: pw.Clip) -> None:
    bones = """Hips RightUpperLeg RightLowerLeg RightFoot LeftUpperLeg LeftLowerLeg LeftFoot Chest Neck Head Head
        LeftUpperArm LeftLowerArm LeftHand RightUpperArm RightLowerArm RightHand"""
    millimetres = (walk.positions[:, [walk.index(bone) for bone in bones.split()]] * 1000).astype(np.int16)
    np.save("points.npy", millimetres)
    ours = pw.Take(millimetres, layout="h36m17", fps=30, unit="mm")
    theirs = pw.load_take("points.npy", layout="h36m17", fps=30, unit="mm")
    assert (ours.names, ours.measure, ours.layout) == (theirs.names, "metres", "h36m17")
    np.testing.assert_array_equal(ours.positions, theirs.positions)
    assert "h36m17" in pw.layouts()


def test_a_clip_comes_back_from_its_arrays(walk: pw.Clip) -> None:
    old = walk.skeleton
    skeleton = pw.Skeleton(old.names, old.parents, old.offsets, ends=old.ends)
    again = pw.Clip(skeleton, walk.rotations, walk.translations[:, 0], fps=walk.fps)
    np.testing.assert_array_equal(again.positions, walk.positions)
    assert skeleton.is_humanoid
    assert skeleton.humanoid == old.humanoid


def test_quaternions_are_xyzw_and_are_normalised() -> None:
    skeleton = pw.Skeleton(["base", "tip"], [-1, 0], [[0, 0, 0], [1, 0, 0]])
    clip = pw.Clip(skeleton, [[[0, 0, 3, 3], [0, 0, 0, 1]]], [[0, 0, 2]], fps=30)
    np.testing.assert_allclose(clip.positions[0, clip.index("tip")], [0, 1, 2], atol=1e-6)


def test_arrays_cannot_be_written_to_and_edits_keep_the_character() -> None:
    clip = pw.load_clip("figure.glb")
    with pytest.raises(ValueError, match="read-only"):
        clip.rotations[0] = 0
    backwards = clip.with_poses(clip.rotations[::-1], clip.translations[::-1])
    np.testing.assert_array_equal(backwards.positions[0], clip.positions[-1])
    assert backwards.character is clip.character is not None


def test_a_report_finds_a_planted_fault(walk: pw.Clip) -> None:
    clean = walk.to_take()
    points, hand = clean.positions.copy(), clean.index(walk.skeleton.humanoid["LeftHand"])
    points[30:34, hand] += 0.5
    points[50:53, hand] = np.nan
    faulty = pw.Take(points, names=clean.names, fps=walk.fps, unit="m")
    result = pw.repair(faulty)
    report, joint = result.report, result.report.joints.index("LeftHand")
    assert set(report.states[30:34, joint]) == {"replaced"}
    assert set(report.cues[50:53, joint]) == {"missing"}
    assert pw.Run("LeftHand", range(50, 53), "undetected", "missing") in report.runs
    assert report.before.shape == report.after.shape == (*report.confidence.shape, 3)
    mended = result.in_form_of(faulty).positions[:, hand]
    assert np.linalg.norm(mended - clean.positions[:, hand], axis=1).max() < 0.1


def test_two_people_stay_apart(take: pw.Take) -> None:
    people = [pw.Take(points, names=take.names, fps=30) for points in (take.positions, take.positions + [2, 0, 0])]
    first, second = pw.solve_together(people)
    assert np.linalg.norm(first.positions[0, 0] - second.positions[0, 0]) == pytest.approx(2, abs=0.05)
    assert len(pw.load_people("take.csv")) == 1
