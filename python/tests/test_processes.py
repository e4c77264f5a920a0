"""Pickles, threads, forks and a cluster."""

import multiprocessing
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import posewright as pw
from posewright import _native, load, load_character

HERE = Path(__file__).parent

MAKERS: list[tuple[str, Callable[[], Any]]] = [
    ("csv", lambda: load("take.csv")),
    ("bvh", lambda: load("walk.bvh")),
    ("glb", lambda: pw.scale(load("figure.glb"), age=5)),
    ("gltf", lambda: pw.retarget(load("wave.bvh"), load_character("figure.glb"))),
    ("csv", lambda: pw.repair(load("take.csv"), live=True)),
    ("html", lambda: pw.solve(pw.load_take("take.csv")).report),
    ("pwl", lambda: pw.build_library("walk.bvh")),
    ("pwp", pw.load_prior),
    ("csv", lambda: pw.spectrum(load("walk.bvh"))),
    ("csv", lambda: pw.load_hand("hand.csv").features()),
    ("glb", lambda: pw.load_puppet("robot").perform(pw.load_hand("hand.csv"))),
    ("glb", lambda: pw.load_puppet("robot").perform(pw.load_hand("hand.csv")).trim(0, 1)),
]


@pytest.mark.parametrize(("extension", "make"), MAKERS)
def test_a_pickle_writes_the_same_bytes_once_its_files_are_gone(extension: str, make: Callable[[], Any]) -> None:
    original, path = make(), Path(f"out.{extension}")
    for file in Path().iterdir():
        file.unlink()
    copy = pickle.loads(pickle.dumps(original))
    original.save(path)
    expected = path.read_bytes()
    copy.save(path)
    is_same = path.read_bytes() == expected
    assert is_same
    assert (type(copy), copy.notes) == (type(original), original.notes)


def test_what_a_clip_carries_survives_edits_and_a_pickle(repaired: pw.Repaired) -> None:
    performance = pw.load_puppet("robot").perform(pw.load_hand("hand.csv"))
    part = pickle.loads(pickle.dumps(performance.trim(0.5, 1)))
    assert any(np.ptp(weights) > 0.01 for weights in performance.curves.values())
    for name, weights in performance.curves.items():
        np.testing.assert_allclose(part.curves[name], weights[15:31], atol=1e-5)
    copy = pickle.loads(pickle.dumps(repaired.trim(0, 3)))
    assert repaired.contacts is not None
    assert copy.contacts.any()
    assert copy.invented.any()
    np.testing.assert_array_equal(copy.contacts, repaired.contacts[: len(copy)])
    np.testing.assert_array_equal(copy.invented, repaired.invented[: len(copy)])


def test_a_pickled_repair_still_knows_the_sensors_space(take: pw.Take, repaired: pw.Repaired) -> None:
    copy = pickle.loads(pickle.dumps(repaired))
    np.testing.assert_array_equal(copy.in_form_of(take).positions, repaired.in_form_of(take).positions)
    assert copy.report.runs == repaired.report.runs != []


def test_version_1_pickles_still_load() -> None:
    old = pickle.loads((HERE / "version-1.pickle").read_bytes())
    np.testing.assert_array_equal(old["take"].positions, old["take positions"])
    np.testing.assert_allclose(old["repaired"].positions, old["repaired positions"], atol=1e-5)
    assert old["repaired"].report.states.tolist() == old["states"]
    assert old["character"].skeleton.names == ("base", "tip")
    assert old["features"].normalised["second.index"].tolist() == [0, 1]


def test_a_later_or_a_damaged_state_is_refused(walk: pw.Clip) -> None:
    reduced: Any = walk.trim(0, 0)._handle.__reduce__()
    (state,) = reduced[1]
    with pytest.raises(pw.InputError, match="later"):
        _native.restore(b"\x03" + state[1:])
    for length in range(0, len(state), 37):
        with pytest.raises(pw.InputError, match="damaged"):
            _native.restore(state[:length])
    with pytest.raises(TypeError, match="each process"):
        pickle.dumps(pw.LiveRepairer())


def test_other_threads_run_during_the_work(walk: pw.Clip) -> None:
    """With no switching by the clock, the other thread runs only if the interpreter's lock is given up."""
    long = walk.resample(2000)
    ready, ran, interval = threading.Event(), threading.Event(), sys.getswitchinterval()

    def witness() -> None:
        ready.wait()
        ran.set()

    thread = threading.Thread(target=witness)
    sys.setswitchinterval(1000)
    try:
        thread.start()
        ready.set()
        assert not ran.is_set()
        pw.filter(long, lowpass=3)
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_progress_rises_and_an_exception_from_it_stops_the_work(take: pw.Take) -> None:
    shares: list[float] = []
    pw.repair(take, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def interrupt(share: float) -> None:
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pw.preview(take, animated=True, fps=50, progress=interrupt)


@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe on Linux alone")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_has_threads_of_its_own() -> None:
    here = pw.build_library(["walk.bvh", "wave.bvh"])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        there = pool.apply_async(pw.build_library, (["walk.bvh", "wave.bvh"],)).get(60)
    assert there.pose_count == here.pose_count


def test_the_dask_example_repairs_a_folder_on_a_local_cluster(take: pw.Take) -> None:
    Path("takes").mkdir()
    for name in ("take.csv", "walk.bvh", "wave.bvh", "jump.bvh", "figure.glb", "keys.toml"):
        Path(name).rename(Path("takes", name))
    pw.Take(np.random.default_rng(0).random((9, 2, 3)), fps=30).save("takes/nobody.csv")
    library = pw.build_library("stride.bvh")
    library.save("all.pwl")
    example = [sys.executable, str(HERE.parent / "examples" / "dask_repair.py")]
    arguments = ["takes", "results", "--library", "all.pwl"]
    done = subprocess.run(example + arguments, capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stdout.count("replaced"), done.stdout.count("failed")) == (1, 5, 2), done.stderr
    pw.repair(take, library=library).save("here.bvh")
    is_same = Path("here.bvh").read_bytes() == Path("results/take.csv.bvh").read_bytes()
    assert is_same
