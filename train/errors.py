"""How the tracker errs: for each pose, the mean and the spread of all that it gives, and how those go together."""

from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
import optax
from body import COUNT, MIRRORED, Array, length, pelvis

# For each point: the error across and down the picture, the picture's and the world's depth, and the visibility's logit.
CHANNELS = 5
UNITS = np.array([0.05, 0.05, 0.3, 0.1, 3.0], "f4")
WIDTH, STEPS, BATCH = 256, 3000, 256
LEGS = np.r_[0:8, MIRRORED[8:16], 16:COUNT]
Layers = list[tuple[Any, Any]]


def describe(truth: Array, hidden: Array) -> Array:
    """`truth` is in the axes of a camera that looks at the pelvis."""
    hips = pelvis(truth)
    about = (truth - hips[:, None]).reshape(len(truth), -1)
    return np.hstack([3 * about, hidden, 2 / hips[:, 2:]], dtype="f4")


def predict(layers: Layers, x: Any) -> tuple[Any, Any]:
    """The mean, and the logarithm of the spread."""
    for index, (weights, bias) in enumerate(layers):
        y = x @ weights + bias
        x = y if index == len(layers) - 1 else y * (y > 0) + (x if index else 0)
    return x[:, : COUNT * CHANNELS], x[:, COUNT * CHANNELS :] - 0.5


def baseline(truth: Array) -> Array:
    """What a flawless tracker would give, with the picture in metres at the pelvis."""
    distance = pelvis(truth)[:, None, 2:]
    depth = truth[..., 2:] - distance
    return np.concatenate([truth[..., :2] / truth[..., 2:] * distance, 2 * depth, 0.7 * depth, 0 * depth], -1)


@dataclass
class Errors:
    layers: Layers
    mixing: Array  # takes independent noise to the residuals' correlation

    @classmethod
    def fit(cls, film: Array, rng: np.random.Generator) -> "Errors":
        """`film` has the rows that `film.shoot` gives."""
        mirror = np.array([-1, 1, 1, 1, -1, 1, 1, -1, 1, 1, 1], "f4")
        film = np.stack([film, film[:, MIRRORED] * mirror], 1).reshape(-1, *film.shape[1:])
        truth, hidden = film[..., :3], film[..., 3]
        seen = film[..., 10:].clip(1e-3, 1 - 1e-3)
        given = np.dstack([film[..., 4:7] * pelvis(truth)[:, None, 2:], film[..., 9:10], np.log(seen / (1 - seen))])
        # Exchanged sides are no small error, and `scenes` adds them by itself.
        readings = np.stack([given, given[:, LEGS], given[:, MIRRORED]]) - baseline(truth)
        best = (length(readings[..., :2]) * (1 - hidden)).sum(-1).T * [1, 1.5, 1.5]
        y = (readings[best.argmin(1), np.arange(len(film))] / UNITS).reshape(len(film), -1)
        x, held = describe(truth, hidden), len(film) // 20

        sizes = [x.shape[1], WIDTH, WIDTH, WIDTH, 2 * y.shape[1]]
        shapes = zip(sizes, sizes[1:], (1, 0.7, 0.7, 0.05), strict=False)
        layers = [(rng.normal(0, gain / a**0.5, (a, b)).astype("f4"), np.zeros(b, "f4")) for a, b, gain in shapes]
        optimiser = optax.contrib.muon(optax.linear_schedule(0.012, 0, STEPS), weight_decay=0.15)

        def loss(layers: Layers, x: Array, y: Array) -> Any:
            mean, spread = predict(layers, x)
            return (jax.numpy.sqrt(((y - mean) * jax.numpy.exp(-spread)) ** 2 + 0.25) + spread).mean()

        @jax.jit  # type: ignore[untyped-decorator]
        def step(layers: Layers, state: Any, x: Array, y: Array) -> Any:
            change, state = optimiser.update(jax.grad(loss)(layers, x, y), state, layers)
            return optax.apply_updates(layers, change), state

        state = optimiser.init(layers)
        for _ in range(STEPS):
            rows = rng.integers(held, len(x), BATCH)
            layers, state = step(layers, state, x[rows], y[rows])
        layers = jax.tree.map(np.array, layers)
        print(
            "errors: loss", loss(layers, x[-held:], y[-held:]), "and on unseen shots", loss(layers, x[:held], y[:held])
        )
        mean, spread = predict(layers, x[:held])
        residuals = ((y[:held] - mean) * np.exp(-spread)).clip(-5, 5)
        return cls(layers, np.linalg.cholesky(np.cov(residuals.T)).T.astype("f4"))

    def track(self, truth: Array, hidden: Array, noise: Array, gains: Array) -> Array:
        """(frames, points, CHANNELS), for independent `noise` of variance 1, whose effect is multiplied by `gains`."""
        mean, spread = predict(self.layers, describe(truth, hidden))
        shape = len(truth), COUNT, CHANNELS
        residuals = (np.exp(spread.clip(max=2.5)) * (noise @ self.mixing)).reshape(shape) * gains
        return baseline(truth) + (mean.reshape(shape) + residuals) * UNITS  # type: ignore[no-any-return]
