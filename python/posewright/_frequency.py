"""A motion's frequencies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._base import Doubles, Floats, Noted, StrPath, floats, made, names_in, numbers, written
from ._errors import UsageError
from ._motion import Clip, Motion
from ._repair import as_clip

_ARRAYS = ("cosines", "sines", "amplitudes", "power")


@dataclass(frozen=True, eq=False)
class Curve:
    """One curve as `slope * t + Σ cosines * cos(2π f t) + sines * sin(2π f t)`, in degrees or metres."""

    joint: str
    kind: str
    """Either "rotation" or "position"."""
    axis: str
    slope: float
    cosines: Floats
    sines: Floats
    amplitudes: Floats
    power: Floats
    dominant_period: float | None
    """In seconds. None if nothing repeats."""


class Spectrum(Noted):
    """The waves in a motion."""

    _clip: _native.Handle
    _keywords: dict[str, Any]
    _title: str

    @cached_property
    def _facts(self) -> dict[str, Any]:
        (done,) = _native.apply({"do": "spectrum"} | self._keywords, [{"handle": self._clip}], {}, None)
        return {"spectrum": done["handle"], **done["facts"]}

    @cached_property
    def curves(self) -> tuple[Curve, ...]:
        """Three for each joint that turns, and three for each that moves."""
        rows = self._facts["curves"]
        return tuple(Curve(**row | {name: floats(row[name], -1) for name in _ARRAYS}) for row in rows)

    @property
    def frequencies(self) -> Doubles:
        """The hertz of each coefficient, from zero."""
        count = len(self.curves[0].power) if self.curves else 0
        return np.arange(count, dtype=np.float64) * float(self._facts["frequency_step"])

    @property
    def dominant_period(self) -> float | None:
        """The seconds of the strongest wave in all the rotations together."""
        period: float | None = self._facts["dominant_period"]
        return period

    def curve(self, joint: str, axis: str, kind: str = "rotation") -> Curve:
        """The curve of this joint, by the file's own name."""
        for curve in self.curves:
            if (curve.joint, curve.axis, curve.kind) == (joint, axis, kind):
                return curve
        raise UsageError(f"there is no {kind} curve of {joint!r} along {axis!r}; only moving joints are in `curves`")

    def save(self, path: StrPath, *, title: str | None = None, overwrite: bool = False) -> None:
        """Writes an .svg chart or a .csv table, in degrees and centimetres."""
        self._spare(path, overwrite)
        _native.save_spectrum(self._facts["spectrum"], self._title if title is None else title, path)

    def _repr_svg_(self) -> str:
        return written("spectrum.svg", self.save).decode()

    def __repr__(self) -> str:
        period = f", dominant period {self.dominant_period:.3f} s" if self.dominant_period else ""
        return f"<Spectrum: {len(self.curves)} curves{period}>"


def spectrum(motion: Motion, *, joints: str | Sequence[str] = (), branches: str | Sequence[str] = ()) -> Spectrum:
    """Takes the moving curves apart into waves. `branches` are joints with all they carry; the default is every joint."""
    clip, keywords = as_clip(motion), {"joints": names_in(joints), "branches": names_in(branches)}
    origin = {"_title": clip._label, "_notes": clip._notes, "_inputs": clip._inputs}
    result = made(Spectrum, _clip=clip._handle, _keywords=keywords, **origin)
    _ = result._facts  # A joint that does not exist is refused here, and not at the first use.
    return result


def filter(
    motion: Motion,
    *,
    lowpass: float | None = None,
    highpass: float | None = None,
    gains: ArrayLike | None = None,
    edges: ArrayLike | None = None,
    joints: str | Sequence[str] = (),
    branches: str | Sequence[str] = (),
    travel: bool = False,
    free_feet: bool = False,
) -> Clip:
    """Multiplies each band of frequencies by a gain, with no delay. Planted feet stay, unless `free_feet`.

    Give `lowpass`, `highpass` or both, in hertz; or `gains`, slowest first, for bands that meet at `edges` or else are
    octaves about 2 Hz. With `travel`, the slowest gain applies to the body's path too.
    """
    clip = as_clip(motion)
    keywords: dict[str, Any] = {"lowpass": lowpass, "highpass": highpass, "travel": travel, "free_feet": free_feet}
    keywords |= {"joints": names_in(joints), "branches": names_in(branches)}
    for name, values in (("gains", gains), ("edges", edges)):
        keywords[name] = None if values is None else numbers(values, name, np.float64).ravel().tolist()
    return clip._apply(Clip, keywords | {"do": "filter"})
