"""Trains the lifter, and writes its weights into `crates/lift`. Stopped and started again, it goes on."""

import argparse
import pickle
import tarfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import film
import network
import numpy as np
import scenes
import witness
from avatar import Avatar
from body import Array
from corpus import Corpus
from errors import Errors
from fit import fit
from motion import Clip, read_clip
from tracker import Tracker

T = TypeVar("T")
CRATE = Path(__file__).resolve().parents[1] / "crates/lift"
# The tracker's errors are learnt from this many reels, of this many frames.
REELS, REEL = 17, 2000


def kept(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        print("making", path.name, flush=True)
        path.with_suffix(".new").write_bytes(pickle.dumps(make()))
        path.with_suffix(".new").replace(path)
    return pickle.loads(path.read_bytes())  # type: ignore[no-any-return]


def read_clips(data: Path, work: Path) -> list[Clip]:
    with tarfile.open(data / "cmu-more.tar.xz") as archive:
        archive.extractall(work / "cmu-more", filter="data")
    folders = data / "cmu", data / "accad", work / "cmu-more"
    return [read_clip(path) for folder in folders for path in sorted(folder.rglob("*.bvh"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with cmu/, accad/, cmu-more.tar.xz and avatars/")
    parser.add_argument("--work", type=Path, default=Path("target/train"), help="for what is made on the way")
    parser.add_argument("--steps", type=int, default=7000)
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    work.mkdir(parents=True, exist_ok=True)

    avatars = [Avatar(path) for path in sorted((data / "avatars").glob("*_1_*.glb"))]
    corpus = kept(work / "corpus", lambda: Corpus.of(read_clips(data, work), avatars, np.random.default_rng(1)))
    stage, tracker = film.Stage(avatars), Tracker()

    def reel(number: int) -> Array:
        rng, rows = np.random.default_rng([2, number]), list[Array]()
        while len(rows) < REEL:
            clip, frame = corpus.draw(rng)
            rows += film.shoot(stage, tracker, corpus.clips[clip], frame, avatars[rng.integers(len(avatars))], rng)
        return np.array(rows)

    reels = np.concatenate([kept(work / f"reel-{number}", partial(reel, number)) for number in range(REELS)])
    errors = kept(work / "errors", lambda: Errors.fit(reels, np.random.default_rng(0)))
    weights = fit(partial(scenes.batch, corpus, errors), arguments.steps, work / "checkpoint")
    network.save(weights, CRATE / "lifter.weights")
    witness.save(weights, CRATE / "witness.json")


main()
