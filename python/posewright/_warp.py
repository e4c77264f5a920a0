"""Motion warping. Keys are in seconds of the source, metres with Y up, and degrees."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._base import Doubles, StrPath, names_in
from ._errors import UsageError
from ._motion import Clip, Motion
from ._repair import as_clip

Falloff = float | tuple[float, float] | None


@dataclass(frozen=True)
class Retime:
    """Moves the moment `time` to `to`."""

    time: float
    to: float


@dataclass(frozen=True)
class Reach:
    """Brings a joint to a place, or with no `position` holds it where it is. It is also a goal of a blend."""

    joint: str
    position: ArrayLike | None = None
    _: KW_ONLY
    time: float | None = None
    """A warp needs one. In a blend, the default is when the joint is furthest from where it began."""
    until: float | None = None
    falloff: Falloff = None
    """The seconds over which the change comes and goes, or those before and after."""
    from_joint: str | None = None
    """The highest joint that may turn."""


@dataclass(frozen=True)
class Offset:
    """Adds a turn, as an axis times degrees, or a move."""

    joint: str
    _: KW_ONLY
    time: float
    rotation: ArrayLike | None = None
    translation: ArrayLike | None = None
    axes: Literal["world", "parent", "local"] = "world"
    until: float | None = None
    falloff: Falloff = None


@dataclass(frozen=True)
class Amplify:
    """Multiplies a joint's rotation by a factor, or its translation by three. A keys file calls it `[[scale]]`."""

    joint: str
    _: KW_ONLY
    time: float
    rotation: float | None = None
    translation: ArrayLike | None = None
    about: Literal["mean", "rest"] = "mean"
    until: float | None = None
    falloff: Falloff = None


@dataclass(frozen=True, kw_only=True)
class Pose:
    """Strikes the pose that `clip`, or else the source itself, has `at` a time."""

    time: float
    clip: Motion | None = None
    at: float = 0.0
    joints: str | Sequence[str] = ()
    by: Literal["offset", "scale"] = "offset"
    falloff: Falloff = None


@dataclass(frozen=True)
class Release:
    """Lets a planted foot, or both, leave its place."""

    joint: str | None = None
    _: KW_ONLY
    time: float
    until: float | None = None
    falloff: Falloff = None


Key = Retime | Reach | Offset | Amplify | Pose | Release
_TABLES = {Retime: "retime", Amplify: "scale", Pose: "pose", Offset: "offset", Reach: "reach", Release: "release"}


@dataclass(frozen=True)
class Residual:
    """What is left between one key and the result."""

    kind: str
    """As a keys file calls it."""
    index: int
    """The key's place among those of its kind."""
    time: float
    distance: float
    """In metres."""
    angle: float
    """In degrees."""
    met: bool
    out_of_reach: bool


class Warped(Clip):
    """A warped clip, and how nearly it meets its keys."""

    residuals: tuple[Residual, ...]
    foot_slip: float
    """The furthest that a planted foot had to leave its place, in metres."""
    _source_times: bytes

    @property
    def source_times(self) -> Doubles:
        """(frames,): the second of the source that each frame shows."""
        return np.frombuffer(self._source_times, np.float64)


def _entry(key: Key, poses: dict[str, Clip]) -> dict[str, Any]:
    """A key as the engine spells it. The clip of a pose is added to `poses`."""
    if type(key) not in _TABLES:
        raise TypeError(f"a key is one of {', '.join(kind.__name__ for kind in _TABLES)}, not {type(key).__name__}")
    fields = dict(vars(key))
    fields["from"] = fields.pop("time" if isinstance(key, Retime) else "from_joint", None)
    if isinstance(key, Reach) and key.time is None:
        raise UsageError(f"the Reach of {key.joint} needs a time")
    if isinstance(key, Pose):
        fields["joints"] = names_in(key.joints) or None
        if key.clip is not None:
            fields["clip"] = f"pose {len(poses) + 1}"
            poses[fields["clip"]] = as_clip(key.clip)
    return fields


def warp(
    motion: Motion,
    keys: Iterable[Key] | Key | StrPath,
    *,
    falloff: Falloff = None,
    plant_feet: bool | None = None,
) -> Warped:
    """Changes a clip smoothly to meet `keys`, keeping its detail and its planted feet.

    `keys` may be the path of a keys file, whose lengths are in the unit and axes of the clip's file. A key that cannot
    be met is a warning. `falloff` is for keys that have none.
    """
    clip = as_clip(motion)
    if isinstance(keys, str | os.PathLike):
        if (falloff, plant_feet) != (None, None):
            raise UsageError("a keys file has its own falloff and plant_feet; set them there")
        warped = clip._apply(Warped, {"do": "warp", "keys": "keys"}, keys=keys)
    else:
        tables: dict[str, Any] = {"falloff": falloff, "plant_feet": plant_feet}
        poses: dict[str, Clip] = {}
        for key in keys if isinstance(keys, Iterable) else [keys]:
            entry = _entry(key, poses)
            tables.setdefault(_TABLES[type(key)], []).append(entry)
        warped = clip._apply(Warped, {"do": "warp", "keys": tables}, **poses)
    warped.residuals = tuple(Residual(*row) for row in vars(warped)["residuals"])
    return warped
