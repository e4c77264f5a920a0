"""Training batches: stretches of motion before random cameras, as a tracker would have seen them."""

import body
import numpy as np
from body import COUNT, MIRRORED, RATE, Array, length, pelvis, unit
from corpus import Corpus
from errors import CHANNELS, LEGS, Errors
from features import ANCHORS, NO_DEPTH, PICTURE_DEPTH, USUAL_STEP, WORLD_DEPTH, Seen, features
from scipy.signal import lfilter
from scipy.special import expit

ROWS, STEPS = 24, 96
FEET = [10, 11, 14, 15]
# The limb that each point belongs to; the trunk and the head are one.
LIMB = np.array([0, 0, 1, 2, 1, 2, 0, 0, 3, 4, 3, 4, 3, 4, 3, 4, 1, 2, 1, 2, 0, 0, 0])
# The points that other trackers lack: COCO's, OpenPose's and Human3.6M's.
LACKING = [np.r_[12:20], np.r_[12:20], np.r_[16:20], np.r_[12:22], np.r_[0:0]]
GRAVITY = 9.81


def stretch(corpus: Corpus, most: int, rng: np.random.Generator) -> dict[str, Array]:
    """Up to `most` steps of one clip before one camera, with the truth in that camera's axes."""
    clip, middle = corpus.draw(rng)
    points = corpus.points[corpus.starts[clip] : corpus.starts[clip + 1]]
    step = USUAL_STEP if rng.random() < 0.5 else np.exp(rng.uniform(np.log(0.048), np.log(0.11)))
    # In frames of the clip. Exercises are done far more slowly than most clips go.
    stride = step * RATE * np.exp(rng.normal(0, 0.15) - (rng.random() < 0.2) * rng.uniform(0, 1.1))
    count = min(most, int(rng.integers(24, 2 * STEPS)), int((len(points) - 5) / stride) + 1)
    at = 2 + np.clip(middle - count * stride / 2, 0, len(points) - 5 - (count - 1) * stride) + np.arange(count) * stride
    whole, share = at.astype(int), (at % 1).astype("f4")[:, None, None]
    before, now, after = (points[whole + n] * (1 - share) + points[whole + n + 1] * share for n in (-1, 0, 1))
    velocity = (after - before) * np.float32(stride / step / 2)
    fall = pelvis(points[whole + 2] + points[whole - 2] - 2 * points[whole])[:, 1] * (RATE / 2) ** 2
    flying = (now[..., 1].min(1) > 0.06) & (fall < -0.5 * GRAVITY)
    if rng.random() < 0.5:
        now, velocity = (it[:, MIRRORED] * np.array([-1, 1, 1], "f4") for it in (now, velocity))

    x, _, z = (now[:, 6] - now[:, 7]).mean(0)
    is_close = rng.random() < 0.14
    yaw = np.pi - np.arctan2(z, x) + rng.normal(0, 0.5 if is_close else rng.choice([0.7, 3]))
    pitch, roll = rng.normal([0.07, 0], [0.13, 0.02]) if rng.random() < 0.8 else rng.normal([0.2, 0], [0.3, 0.08])
    axes = body.camera_axes(yaw, pitch, roll).astype("f4")
    truth = (now - pelvis(now).mean(0)) @ axes.T
    distance = rng.uniform(0.9, 2.2) if is_close else np.exp(rng.uniform(np.log(2), np.log(8)))
    distance = max(distance, 0.45 - truth[..., 2].min(), 1.1 * np.abs(truth[..., 0]).max())
    truth += np.array([rng.normal(0, 0.1) * distance, 0, distance], "f4")
    edges = np.array([-9, -9, 9, 9.0])
    if is_close:
        edges = rng.uniform([-1.0, -1.2, 0.35, -0.35], [-0.35, -0.8, 1.0, 0.75])
    elif rng.random() < 0.15:
        edges = rng.uniform([-1.5, -1.4, 0.3, 0.6], [-0.3, -0.75, 1.5, 1.3])

    # Trackers and people differ on where the shoulders and hips are.
    left, up = unit(truth[:, 6] - truth[:, 7]), unit(truth[:, body.SHOULDER].mean(1) - pelvis(truth))
    trunk, apparent = np.stack([left, up, np.cross(left, up)], 1), truth.copy()
    for pair, spread in (body.SHOULDER, [0.012, 0.015, 0.012]), (body.HIP, [0.012, 0.022, 0.02]):
        apparent[:, pair] += (rng.normal(0, spread) * [[1, 1, 1], [-1, 1, 1]]).astype("f4") @ trunk
    kind = rng.choice([WORLD_DEPTH, NO_DEPTH, PICTURE_DEPTH], p=[0.66, 0.25, 0.09])
    present = np.ones(COUNT, "f4")
    present[
        LACKING[rng.integers(len(LACKING))] if kind == NO_DEPTH else np.r_[12:22] if rng.random() < 0.03 else []
    ] = 0
    is_foreign = kind == NO_DEPTH and rng.random() < 0.6
    alike = {
        "up": axes[:, 1],
        "edges": edges,
        "step": step,
        "kind": kind,
        "steady": rng.random() < 0.7,
        "present": present,
        "gains": np.exp(
            rng.normal(0.1, 0.2) * np.array([1, 1, 0, 0, 0]) + rng.normal(0, 0.15) * np.array([0, 0, 1, 1, 0])
        ),
        "depth": rng.normal([1, 0, 0], [0.12, 0.05, 0.1]),
        "lens": rng.normal(0, 0.15),
        # Other trackers leave out what they doubt, and have scores of their own or none.
        "least": rng.uniform(0, 0.5) if is_foreign else -1,
        "score": rng.choice([0, 0.6, 1]) if is_foreign or rng.random() < 0.08 else 1,
    }
    each = {"truth": truth, "apparent": apparent, "velocity": velocity @ axes.T, "flying": flying}
    each |= {"follows": np.arange(count) > 0, "noise": noise(now, step, rng), "order": exchanges(count, rng)}
    return each | {key: np.repeat(np.array([value], "f4"), count, 0) for key, value in alike.items()}


def drift(count: int, width: int, keep: float, rng: np.random.Generator) -> Array:
    white = rng.standard_normal((count, width), "f4")
    white[0] /= np.sqrt(1 - keep**2)
    return lfilter([np.sqrt(1 - keep**2)], [1, -keep], white, axis=0).astype("f4")  # type: ignore[no-any-return]


def noise(points: Array, step: float, rng: np.random.Generator) -> Array:
    """Of variance 1: part stays, part comes back whenever the pose does, part drifts and part flickers."""
    count, width = len(points), COUNT * CHANNELS
    pose = (points[:, :12] - pelvis(points)[:, None]).reshape(count, -1)
    waves = np.cos(pose @ (rng.standard_normal((36, width), "f4") * 3) + rng.random(width, "f4") * 6.3) * 2**0.5
    parts = rng.standard_normal(width, "f4"), waves, drift(count, width, np.exp(-step / 0.2), rng)
    shares = np.sqrt(rng.dirichlet([5, 7, 2.5, 1.2])).tolist()
    white: Array = shares[3] * rng.standard_normal((count, width), "f4")
    return np.asarray(sum((a * b for a, b in zip(shares, parts, strict=False)), white))


def exchanges(count: int, rng: np.random.Generator) -> Array:
    """For each frame: 0, or 1 with the legs exchanged, or 2 with the body taken to face the other way."""
    order = np.zeros(count, int)
    for which, rate in (1, 0.008), (2, 0.003):
        for start in rng.integers(count, size=rng.poisson(rate * count)):
            order[start : start + rng.geometric(0.35)] = which
    return order


def batch(corpus: Corpus, errors: Errors, rng: np.random.Generator) -> dict[str, Array]:
    """The inputs and the truth, each (STEPS, ROWS, ...). A row may hold several stretches."""
    pieces, count = [], 0
    while count < ROWS * STEPS:
        pieces.append(stretch(corpus, STEPS - count % STEPS, rng))
        count += len(pieces[-1]["truth"])
    it = {key: np.concatenate([piece[key] for piece in pieces]) for key in pieces[0]}

    to_body = body.facing(pelvis(it["apparent"]))
    apparent = it["apparent"] @ to_body.transpose(0, 2, 1)
    apparent[..., 2] = apparent[..., 2].clip(0.2)
    distance = pelvis(apparent)[:, None, 2:]
    flat = apparent[..., :2] / apparent[..., 2:] * distance
    hidden = ((flat < it["edges"][:, None, :2]) | (flat > it["edges"][:, None, 2:])).any(-1)
    # Real errors have long tails, a limb at a time.
    bursts = np.exp(0.4 * drift(count, 5, 0.8, rng) - 0.15)[:, LIMB, None]
    given = errors.track(apparent, hidden, it["noise"], it["gains"][:, None] * bursts)
    given[it["order"] == 1] = given[it["order"] == 1][:, LEGS]
    given[it["order"] == 2] = given[it["order"] == 2][:, MIRRORED] * np.array([1, 1, -1, -1, 1], "f4")

    rays = np.dstack([given[..., :2] / distance, np.ones((count, COUNT), "f4")]) @ to_body
    gain, lean = it["depth"][:, :1], (given[..., :2] * it["depth"][:, None, 1:]).sum(-1)
    depth = np.where(
        it["kind"][:, None] == WORLD_DEPTH, given[..., 3] + lean, (given[..., 2] + 2 * lean) / distance[..., 0]
    )
    visibility = expit(given[..., 4])
    doubted = (visibility < it["least"][:, None]) | (rng.random((count, COUNT), "f4") < 0.05 * it["least"][:, None])
    doubted[(ANCHORS * ~doubted).sum(1) < 3] = False
    score = it["score"][:, None]
    visibility = np.where(score == 0, 1, visibility * score + (1 - score) * rng.random((count, COUNT), "f4") * 0.8)
    tangents = rays[..., :2] / rays[..., 2:].clip(0.2)
    present = it["present"] * ~doubted
    seen = Seen(tangents, depth * gain, visibility, present, it["kind"], it["step"], it["follows"], it["steady"] > 0)
    inputs, axes, spread = features(seen)
    inputs[:, 7 * COUNT] += it["lens"]

    turn = axes.transpose(0, 2, 1)
    result = {
        "inputs": inputs,
        "follows": it["follows"],
        "spread": spread,
        "truth": it["truth"] @ turn,
        "hidden": hidden,
        "up": (it["up"][:, None] @ turn)[:, 0],
        "velocity": (pelvis(it["velocity"])[:, None] @ turn)[:, 0],
        "still": expit((0.17 - length(it["velocity"][:, FEET])) / 0.035),
        "flying": it["flying"],
    }
    return {
        key: np.float32(value).reshape(ROWS, STEPS, *value.shape[1:]).swapaxes(0, 1) for key, value in result.items()
    }
