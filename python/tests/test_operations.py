import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import tips

import posewright as pw


def test_warp_keys_are_in_metres_whatever_the_file_had() -> None:
    wave = pw.load_clip("wave.bvh").with_notation(unit="in", up="z")
    goal = wave.positions[30, wave.index("LeftHand")] + [0, 0.15, 0.1]
    warped = pw.warp(wave, [pw.Reach("LeftHand", goal, time=wave.times[30], falloff=(0.5, np.inf))])
    np.testing.assert_allclose(warped.positions[30, wave.index("LeftHand")], goal, atol=1e-3)
    assert (warped.file_unit, warped.file_up) == (wave.file_unit, "z")


def test_every_kind_of_key_acts(walk: pw.Clip) -> None:
    keys = (
        pw.Retime(1, 1.2),
        pw.Amplify("LeftUpperArm", time=0.5, rotation=2),
        pw.Pose(time=2, clip=pw.load("wave.bvh"), at=1, joints="RightUpperArm"),
        pw.Offset("Head", time=1, rotation=(0, 30, 0), axes="local"),
        pw.Reach("LeftHand", time=1.5, until=1.6, from_joint="Spine"),
        pw.Release(time=1),
    )
    warped = pw.warp(walk, keys, falloff=0.3, plant_feet=False)
    assert [left.kind for left in warped.residuals] == ["retime", "scale", "pose", "offset", "reach"]
    assert np.interp(1.2, warped.times, warped.source_times) == pytest.approx(1, abs=0.01)


def test_a_blend_is_solved_for_a_speed(walk: pw.Clip) -> None:
    walks = pw.Registration([walk, pw.filter(walk, gains=[1.2, 1.2], travel=True)])
    speeds = [walks.measure(weights, speed=1)[0].achieved for weights in np.eye(2)]
    solved = walks.solve(speed=float(np.mean(np.array(speeds))))
    assert solved.outcomes[0].met
    assert solved.weights == pytest.approx((0.5, 0.5), abs=0.15)
    assert walks.blend({0: [1, 0], 1: [0, 1]}, shares=True).weights is None
    assert walks.matching_times(0, 1.0) == pytest.approx([1, 1], abs=0.1)


def test_a_spectrum_rebuilds_a_known_wave() -> None:
    half = np.radians(10) * np.sin(2 * np.pi * 2 * np.arange(120) / 30) / 2
    turns = np.stack([np.sin(half), 0 * half, 0 * half, np.cos(half)], axis=1)[:, None]
    spectrum = pw.spectrum(pw.Clip(pw.Skeleton(["rod"], [-1], [[0, 0, 0]]), turns, fps=30))
    heights = spectrum.curve("rod", "x").amplitudes
    assert (spectrum.frequencies[heights.argmax()], heights.max()) == pytest.approx((2, 10), rel=0.05)
    assert "<svg" in spectrum._repr_svg_()


def test_scaling_follows_its_laws(walk: pw.Clip) -> None:
    giant = pw.scale(walk, factor=4)
    assert giant.laws == pw.scaling_laws(4)
    assert giant.duration == pytest.approx(giant.laws["time"] * walk.duration, abs=0.04)
    np.testing.assert_allclose(giant.centre_of_mass()[0], 4 * walk.centre_of_mass()[0], atol=1e-3)
    assert pw.scaling_laws(2, mass=3)["mass"] == 3


def test_a_hit_is_cut_from_its_source(walk: pw.Clip) -> None:
    library = pw.build_library(["walk.bvh", "wave.bvh"])
    hit = library.find(walk.trim(0.5, 2), top=1)[0]
    assert library.cut(hit).duration == pytest.approx(hit.end - hit.start, abs=0.04)
    assert pw.build_library({"mine": walk}).find(walk)[0].source == "mine"


def test_a_fitted_prior_is_saved_and_used(take: pw.Take, repaired: pw.Repaired) -> None:
    pw.fit_prior(["walk.bvh", "wave.bvh", "jump.bvh"], start=pw.load_prior(), effort=0.001).save("mine.pwp")
    assert not np.array_equal(pw.repair(take, prior=pw.load_prior("mine.pwp")).positions, repaired.positions)


def test_features_measure_the_hand_and_curves_drive_a_puppet() -> None:
    features = pw.HandTracks(tips(), fps=30).features(palm=(160, 190), smoothing=0)
    np.testing.assert_allclose(features.raw["index"], 90 + 20 * np.cos(4 * features.times), atol=0.1)
    robot = pw.load_puppet("robot")
    performance = robot.perform(pw.Features({name: np.linspace(0, 1, 20) for name in robot.controls}, fps=30))
    assert np.abs(performance.positions[-1] - performance.positions[0]).max() > 0.1
    Path("mine.toml").write_text(robot.rig)
    assert pw.load_puppet("mine.toml").controls == robot.controls


def test_a_study_is_made_and_analysed() -> None:
    for kind in ("adult", "child"):
        Path("stimuli", kind).mkdir(parents=True)
        for action in ("walk", "wave"):
            shutil.copy(f"{action}.bvh", f"stimuli/{kind}/ann_{action}.bvh")
    assert ("child", "ann", "wave") in pw.new_study("stimuli", "viewers.db").stimuli
    analysis = pw.analyze_study("viewers.db")
    analysis.save("analysis.html")
    assert all("," in table.splitlines()[0] for table in analysis.tables.values())
    assert "</html>" in Path("analysis.html").read_text()


def test_a_notebook_gets_pictures(take: pw.Take, repaired: pw.Repaired) -> None:
    for thing in (take, pw.load("walk.bvh"), pw.load_character("figure.glb")):
        assert thing._repr_png_().startswith(b"\x89PNG")
    assert "data:image/png;base64," in repaired._repr_html_()
    assert repaired.report._repr_html_().count("<") == 2
    assert pw.preview(repaired, faults=True, animated=True, height=64, end=0.2).data.startswith(b"GIF")


def test_angles_are_arrays_that_mark_what_was_invented(walk: pw.Clip) -> None:
    angles = pw.angles(walk)
    assert angles.degrees.shape == angles.invented.shape == (len(walk.times), len(angles.names))
    assert 30 < angles["LeftKnee.flexion"].max() < 90 and not angles.invented.any()
    assert angles.gait is not None and angles.gait.speed == pytest.approx(1.2, abs=0.1)
    assert pw.angles(pw.load("take.csv")).invented.any()
