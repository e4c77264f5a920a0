"""What a viewer would see is wrong with a clip."""

from __future__ import annotations

import json
from dataclasses import dataclass

from . import _native
from ._motion import Motion
from ._repair import as_clip


@dataclass(frozen=True)
class Fault:
    """One flaw of one joint, from `start` to `end` in seconds."""

    kind: str
    """One of "pop", "slide", "floor", "through", "range", "jitter" and "unusable"."""
    joint: str
    start: float
    end: float
    severity: float
    """How many times the least that counts it is."""
    text: str


@dataclass(frozen=True)
class Findings:
    """All the flaws of a clip."""

    verdict: str
    """One of "sound", "flawed" and "unusable"."""
    score: float
    """A rank among clips, in which 0 is sound."""
    faults: tuple[Fault, ...]


def check(motion: Motion) -> Findings:
    """Finds pops, sliding and sunken feet, impossible limbs, jitter and junk. Points are solved, not repaired."""
    found = json.loads(_native.check(as_clip(motion)._handle))
    return Findings(found["verdict"], found["score"], tuple(Fault(**fault) for fault in found["faults"]))
