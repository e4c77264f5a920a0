"""Fits the lifter, and can go on from where it was stopped."""

import pickle
import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import jax
import network
import numpy as np
import optax
from body import Array

PEAK_RATE, WARM_UP, DECAY = 0.012, 60, 0.03
CHECKPOINT_STEPS = 250
# A batch costs half as much to make as to learn from, so each is used this often, this many batches apart.
ECHOES, APART = 3, 60


def fit(draw: Callable[[np.random.Generator], dict[str, Array]], steps: int, checkpoint: Path) -> network.Weights:
    # Muon's steps are orthogonal, and ten times Adam's in rate. The biases are Adam's.
    optimiser = optax.chain(
        optax.clip_by_global_norm(1.0), optax.contrib.muon(1.0, ns_steps=4, beta=0.9, weight_decay=DECAY)
    )

    @jax.jit  # type: ignore[untyped-decorator]
    def step(weights: network.Weights, state: Any, batch: dict[str, Array], rate: float) -> Any:
        gradient, errors = jax.grad(network.loss, has_aux=True)(weights, batch)
        change, state = optimiser.update(gradient, state, weights)
        return jax.tree.map(lambda w, c: w + rate * c * (1 if w.ndim == 2 else 0.15), weights, change), state, errors

    made = lru_cache(2 * ECHOES * APART)(lambda number: draw(np.random.default_rng([3, number])))
    weights = network.initial(np.random.default_rng(0))
    done, state, errors = 0, optimiser.init(weights), []
    if checkpoint.exists():
        done, weights, state = pickle.loads(checkpoint.read_bytes())
    for done in range(done + 1, steps + 1):  # noqa: B020
        rate = PEAK_RATE * min(done / WARM_UP, 1, (steps - done) / (0.8 * steps) + 0.005)
        weights, state, error = step(weights, state, made(done // ECHOES + APART * (done % ECHOES)), rate)
        errors.append(np.array(error))
        if done % CHECKPOINT_STEPS == 0 or done == steps:
            checkpoint.with_suffix(".new").write_bytes(pickle.dumps((done, weights, state)))
            checkpoint.with_suffix(".new").replace(checkpoint)
            live, offline = 1000 * np.mean(errors[-CHECKPOINT_STEPS:], 0)
            print(f"step {done}, {time.process_time():.0f} s: {live:.1f} mm live, {offline:.1f} mm offline", flush=True)
    return weights
