"""The lifter: gated recurrences that run forward in time, which is all that a stream needs, and then backward."""

import struct
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from body import COUNT, Array
from features import INPUTS

WIDTH, STATE, HIDDEN = 192, 96, 320
FORWARD, BACKWARD = 3, 2
# For each point its shift, its trust in the picture and its error; then the body's scale, up, velocity, the stillness
# of the ankles and toes, flight, and the errors of the distance and the velocity.
OUTPUTS = 5 * COUNT + 14
# Metres of the body's spread about its middle, for a standing adult.
USUAL_SPREAD = 0.45
MAGIC, VERSION = b"PWLIFTER", 1
Weights = dict[str, tuple[Any, Any]]


def shapes() -> dict[str, tuple[int, int]]:
    """In the order of the file."""
    layers = {"embed": (INPUTS, WIDTH)}
    for head, blocks in ("live", range(FORWARD)), ("offline", range(FORWARD, FORWARD + BACKWARD)):
        for n in blocks:
            layers |= {f"gate{n}": (WIDTH, 2 * STATE), f"mix{n}": (WIDTH + STATE, HIDDEN), f"out{n}": (HIDDEN, WIDTH)}
        layers[head] = WIDTH, OUTPUTS
    return layers


def initial(rng: np.random.Generator) -> Weights:
    weights = {}
    for name, (rows, columns) in shapes().items():
        gain = {"out": 0.3, "liv": 0.02, "off": 0.02}.get(name[:3], 1)
        weights[name] = rng.normal(0, gain / rows**0.5, (rows, columns)).astype("f4"), np.zeros(columns, "f4")
        if name.startswith("gate"):
            weights[name][1][:STATE] = np.linspace(-3.5, 1.5, STATE)
    return weights


def dense(layer: tuple[Any, Any], x: Any) -> Any:
    return (x.reshape(-1, x.shape[-1]) @ layer[0] + layer[1]).reshape(*x.shape[:-1], -1)


def normalised(x: Any) -> Any:
    return x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-6)


def block(weights: Weights, n: int, x: Any, follows: Any) -> Any:
    """A minimal gated recurrent unit (Feng et al. 2024), and a perceptron on it and its input."""
    own = normalised(x)
    gate, candidate = jnp.split(dense(weights[f"gate{n}"], own), 2, -1)
    gate = jax.nn.sigmoid(gate)
    steps = (1 - gate) * follows[..., None], gate * candidate
    _, states = jax.lax.scan(
        lambda s, it: (s * it[0] + it[1],) * 2, jnp.zeros_like(gate[0]), steps, reverse=n >= FORWARD
    )
    return x + dense(weights[f"out{n}"], jax.nn.relu(dense(weights[f"mix{n}"], jnp.concatenate([own, states], -1))))


def run(weights: Weights, inputs: Any, follows: Any) -> tuple[Any, Any]:
    """The live and the offline outputs, for (steps, rows, INPUTS)."""
    x = dense(weights["embed"], inputs)
    for n in range(FORWARD):
        x = block(weights, n, x, follows)
    live = dense(weights["live"], normalised(x))
    for n in range(FORWARD, FORWARD + BACKWARD):
        x = block(weights, n, x, jnp.roll(follows, -1, 0))
    return live, dense(weights["offline"], normalised(x))


def decode(outputs: Any, inputs: Any, spread: Any) -> dict[str, Any]:
    """In the axes of the camera that is turned to the body. `points` are about a place `distance` ahead of it."""
    each, whole = outputs[..., : 5 * COUNT].reshape(*spread.shape, COUNT, 5), outputs[..., 5 * COUNT :]
    pictured = inputs[..., : 7 * COUNT].reshape(*spread.shape, COUNT, 7)[..., :2]
    scale = USUAL_SPREAD * jnp.exp(0.2 * whole[..., 0])
    depth = 0.2 * each[..., 2:3]
    across = jax.nn.sigmoid(each[..., 3:4] + 2) * pictured * (scale[..., None, None] + depth * spread[..., None, None])
    up = 0.2 * whole[..., 1:4] + jnp.array([0, -1, 0])
    return {
        "points": jnp.concatenate([across + 0.1 * each[..., :2], depth], -1),
        "distance": scale / spread,
        "error": 0.06 * jnp.exp(each[..., 4]),
        "up": up / jnp.linalg.norm(up, axis=-1, keepdims=True),
        "velocity": 0.5 * whole[..., 4:7],
        "still": 2 * whole[..., 7:11],
        "flying": 2 * whole[..., 11] - 3,
        "distance_error": 0.04 * jnp.exp(whole[..., 12]),
        "velocity_error": 0.2 * jnp.exp(whole[..., 13]),
    }


def loss(weights: Weights, batch: dict[str, Array]) -> tuple[Any, Any]:
    """And the joints' mean error in metres, live and offline."""

    def length(vectors: Any) -> Any:
        return jnp.sqrt((vectors * vectors).sum(-1) + 1e-6)

    def doubt(expected: Any, error: Any) -> Any:
        return (jax.lax.stop_gradient(error) / expected + jnp.log(expected)).mean()

    def surprise(logits: Any, truth: Any) -> Any:
        return (jax.nn.softplus(logits) - logits * truth).mean()

    hips = batch["truth"][..., 6:8, :].mean(-2, keepdims=True)
    truth, care = batch["truth"] - hips, (1 - 0.7 * batch["hidden"]) * np.where(np.arange(COUNT) < 12, 1.5, 0.45)
    # Each point's bone runs from this one.
    above = np.array([1, 6, 0, 1, 2, 3, 7, 6, 6, 7, 8, 9, 10, 11, 10, 11, 4, 5, 16, 17, 21, 22, 20])
    totals, joints = [], []
    for outputs in run(weights, batch["inputs"], batch["follows"]):
        got = decode(outputs, batch["inputs"], batch["spread"])
        own_hips = got["points"][..., 6:8, :].mean(-2, keepdims=True)
        about = got["points"] - own_hips
        miss = about - truth
        heights = (about * got["up"][..., None, :]).sum(-1) - (truth * batch["up"][..., None, :]).sum(-1)
        distance = jnp.abs(jnp.log((got["distance"] + own_hips[..., 0, 2]).clip(0.05) / hips[..., 0, 2]))
        velocity = length(got["velocity"] - batch["velocity"])
        totals.append(
            (care * (length(miss) + 1.2 * length(miss - miss[..., above, :]) + 0.3 * jnp.abs(heights))).mean()
            + (care[1:] * length(miss[1:] - miss[:-1]) * batch["follows"][1:, :, None]).mean()
            + (0.4 * length((own_hips - hips)[..., 0, :2]) + 0.4 * distance).mean()
            + (0.15 * length(got["up"] - batch["up"]) + 0.08 * velocity).mean()
            + 0.05 * surprise(got["still"], batch["still"])
            + 0.03 * surprise(got["flying"], batch["flying"])
            + 0.01 * doubt(got["error"], length(miss))
            + 0.002 * (doubt(got["distance_error"], distance) + doubt(got["velocity_error"], velocity))
        )
        joints.append(length(miss[..., :12, :]).mean())
    return 0.7 * totals[0] + totals[1], jnp.stack(joints)


def save(weights: Weights, path: Path) -> None:
    """After the header, each layer's rows and columns, then its matrix and its bias in half precision."""
    layers = [weights[name] for name in shapes()]
    parts = (struct.pack("<II", *w.shape) + np.vstack([w, b]).astype("<f2").tobytes() for w, b in layers)
    path.write_bytes(MAGIC + struct.pack("<III", VERSION, FORWARD, BACKWARD) + b"".join(parts))
