import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

import posewright as pw

EXAMPLES = Path(__file__).parents[2] / "examples"
KEYS = '[[retime]]\nfrom = 1.0\nto = 1.2\n[[offset]]\ntime = 1.0\njoint = "Hips"\ntranslation = [0, -10, 0]\n'


def tips(frames: int = 45) -> np.ndarray:
    """An open hand that drifts, and bends its index finger."""
    time = np.arange(frames) / 30
    lengths = np.stack([np.full(frames, 70.0), 90 + 20 * np.cos(4 * time), np.full(frames, 115.0)], axis=1)
    angles = np.radians([-145, -100, -75])
    palm = np.stack([160 + 20 * np.sin(2 * time), np.full(frames, 190.0)], axis=1)
    points: np.ndarray = palm[:, None] + lengths[..., None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return points


@pytest.fixture(scope="session")
def inputs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("inputs")
    for name in ("walk.bvh", "wave.bvh", "jump.bvh", "jumping-jacks.csv", "shot.toml"):
        shutil.copy(EXAMPLES / name, folder)
    shutil.copy(EXAMPLES / "jumping-jacks.csv", folder / "take.csv")
    walk = pw.load_clip(folder / "walk.bvh")
    pw.scale(walk, height=1.3).save(folder / "figure.glb")
    pw.scale(walk, factor=1.2).save(folder / "stride.bvh")
    pw.HandTracks(tips(), fps=30).save(folder / "hand.csv")
    (folder / "keys.toml").write_text(KEYS)
    return folder


@pytest.fixture(autouse=True)
def desk(inputs: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Each test runs in a folder of its own, with copies of the inputs."""
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def walk(inputs: Path) -> pw.Clip:
    return pw.load_clip(inputs / "walk.bvh")


@pytest.fixture(scope="session")
def take(inputs: Path) -> pw.Take:
    return pw.load_take(inputs / "take.csv")


@pytest.fixture(scope="session")
def repaired(take: pw.Take) -> pw.Repaired:
    return pw.repair(take)


@pytest.fixture(scope="session")
def command() -> Callable[[str], str]:
    binary = os.environ.get("POSEWRIGHT_BIN")
    if not binary:
        pytest.skip("set POSEWRIGHT_BIN to the absolute path of the posewright binary")

    def run(line: str) -> str:
        done = subprocess.run([binary, *line.split()], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
