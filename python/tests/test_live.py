import socket
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from conftest import tips

import posewright as pw


def test_a_loop_gives_what_live_repair_of_the_file_does(take: pw.Take) -> None:
    assert take.confidence is not None
    live, whole = pw.LiveRepairer(names=take.names, fps=take.fps), pw.repair(take, live=True)
    poses = [live.step(points, sure) for points, sure in zip(take.positions, take.confidence)]
    hands = [pose.positions[pose.skeleton.index("LeftHand")] for pose in poses]
    np.testing.assert_allclose(hands, whole.report.after[:, whole.report.joints.index("LeftHand")], atol=0.005)
    assert [pose.states["LeftHand"] for pose in poses] == list(
        whole.report.states[:, whole.report.joints.index("LeftHand")]
    )


def test_landmark_objects_are_read_as_arrays_are(take: pw.Take) -> None:
    ours, theirs = pw.LiveRepairer(names=take.names, fps=30), pw.LiveRepairer(names=take.names, fps=30)
    assert not ours.step(None).has_body
    theirs.step([])
    for points in take.positions[:10]:
        marks: Any = SimpleNamespace(landmark=[SimpleNamespace(x=x, y=y, z=z, visibility=0.9) for x, y, z in points])
        pose, other = ours.step(points, np.full(len(points), 0.9)), theirs.step(marks)
        np.testing.assert_array_equal(pose.positions, other.positions)
    assert pose.has_body
    assert ours.step(points, time=0.0).time == pose.time
    assert np.isfinite(ours.step(np.full_like(points, np.inf)).positions).all()


def test_a_stream_moves_a_character_is_sent_and_is_recorded(walk: pw.Clip) -> None:
    figure = pw.load_character("figure.glb")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(10)
        with pw.LiveRepairer(fps=30, to=figure, vmc=receiver.getsockname(), record="live.glb") as live:
            for frame in range(20):
                pose = live.step_pose(walk.skeleton, walk.rotations[frame], walk.translations[frame])
        assert b"/VMC/Ext/" in receiver.recv(65536)
    assert pose.skeleton.names == figure.skeleton.names
    assert live.recording is not None
    assert len(live.recording) == len(pw.load("live.glb")) == 20
    assert not list(Path().glob("*.spool"))
    with pytest.raises(pw.UsageError, match="closed"):
        live.step(None)


def test_a_second_recording_takes_the_next_name_and_keeps_its_pause(walk: pw.Clip) -> None:
    def record(times: list[float]) -> Path | None:
        with pw.LiveRepairer(fps=10, record="twice.bvh") as live:
            for time in times:
                live.step_pose(walk.skeleton, walk.rotations[0], walk.translations[0], time=time)
        return live.recording_path

    assert record([0, 0.1, 0.2]) == Path("twice.bvh")
    with pytest.warns(pw.MotionWarning, match="twice-2.bvh"):
        assert record([0, 0.1, 12.1]) == Path("twice-2.bvh")
    assert [len(pw.load(name)) for name in ("twice.bvh", "twice-2.bvh")] == [3, 122]


def test_a_puppet_follows_tips_and_the_markers_in_pictures() -> None:
    robot, (rows, columns) = pw.load_puppet("robot"), np.mgrid[:240, :320]
    by_tips, by_image = pw.LivePuppet(robot, fps=30), pw.LivePuppet(robot, fps=30)
    for frame in tips(20):
        image = np.full((240, 320, 3), 120, np.uint8)
        for (x, y), colour in zip(frame, [(220, 30, 30), (30, 200, 30), (30, 30, 220)]):
            image[np.hypot(columns - x, rows - y) < 8] = colour
        ours, theirs = by_tips.step(frame), by_image.step_image(image)
    assert theirs.features == pytest.approx(ours.features, abs=0.05)
    assert len(ours.features) == 6
    assert by_tips.step(None).rotations.shape == (len(robot.character.skeleton), 4)
