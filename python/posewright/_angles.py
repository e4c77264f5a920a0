"""Anatomical joint angles."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._base import Doubles, Floats, Noted, StrPath, floats, made, need
from ._errors import UsageError
from ._motion import Clip, Motion, Take
from ._options import RepairOptions
from ._repair import repair

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Gait(NamedTuple):
    """The means over the steps of a walk or a run: steps a minute, metres in two steps, and metres a second."""

    steps: int
    cadence: float
    stride: float
    speed: float


class Angles(Noted):
    """A body's joint angles by the ISB's conventions. `angles["LeftKnee.flexion"]` is one of them over time."""

    _clip: _native.Handle
    _take: _native.Handle | None
    times: Doubles

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return _native.angles(self._clip, self._take)

    @property
    def names(self) -> tuple[str, ...]:
        """Each joint and the way in which its angle is positive."""
        return tuple(self._facts["names"])

    @property
    def degrees(self) -> Floats:
        """(frames, names)."""
        return floats(self._facts["degrees"], len(self.names), -1).T

    @property
    def invented(self) -> NDArray[np.bool_]:
        """(frames, names): whether a sample rests on a joint that was made up and not captured."""
        return np.frombuffer(self._facts["invented"], np.bool_).reshape(len(self.names), -1).T

    @property
    def gait(self) -> Gait | None:
        """None unless the body walks or runs for a step or more."""
        return None if self._facts["gait"] is None else Gait(*self._facts["gait"])

    def __getitem__(self, name: str) -> Floats:
        if name not in self.names:
            raise UsageError(f"there is no angle {name!r}; choose one of {', '.join(self.names)}")
        return self.degrees[:, self.names.index(name)]

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes a .csv, or a .mot for OpenSim."""
        self._spare(path, overwrite)
        _native.save_angles(self._clip, self._take, path)

    def __repr__(self) -> str:
        return f"<Angles: {len(self.names)} over {len(self.times)} frames>"


def angles(motion: Motion, **options: Unpack[RepairOptions]) -> Angles:
    """Measures a humanoid's joints. Points are repaired first, with the `options`; a clip is measured as it is."""
    take = motion if isinstance(motion, Take) else None
    clip = need(motion, Clip, "motion") if take is None else repair(take, **options)
    fields = {"_clip": clip._handle, "_take": None if take is None else take._handle, "times": clip.times}
    result = made(Angles, **fields, _notes=clip._notes, _inputs=clip._inputs)
    _ = result._facts  # A skeleton that is no humanoid is refused here, and not at the first use.
    return result
