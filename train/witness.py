"""What the network makes of some made-up frames, for a test of `crates/lift` to hold its own sums against."""

import json
from pathlib import Path

import network
import numpy as np
from body import COUNT
from features import USUAL_STEP, WORLD_DEPTH, Seen, features

FRAMES = 4


def save(weights: network.Weights, path: Path) -> None:
    rng, each = np.random.default_rng(4), np.ones(FRAMES)
    points = rng.normal([0.2, -0.1, 0], [0.06, 0.14, 0.1], (COUNT, 3)) + rng.normal(0, 0.004, (FRAMES, COUNT, 3))
    points, visibility = points.round(4), rng.random((FRAMES, COUNT)).round(2)
    present, follows = np.ones((FRAMES, COUNT)), np.arange(FRAMES) > 0
    seen = Seen(
        points[..., :2], points[..., 2], visibility, present, WORLD_DEPTH * each, USUAL_STEP * each, follows, each > 0
    )
    inputs, axes, spread = features(seen)
    stored = {
        name: (np.asarray(a, "f2").astype("f4"), np.asarray(b, "f2").astype("f4")) for name, (a, b) in weights.items()
    }
    witness = {"points": np.dstack([points, visibility]).tolist()}
    for name, outputs in zip(("live", "offline"), network.run(stored, inputs[:, None], follows[:, None]), strict=True):
        got = network.decode(outputs[:, 0], inputs, spread)
        places = np.asarray(got["points"] + got["distance"][:, None, None] * np.array([0, 0, 1]), float) @ axes
        witness[name] = places[2].round(4).tolist()
    path.write_text(json.dumps(witness, separators=(",", ":")) + "\n")
