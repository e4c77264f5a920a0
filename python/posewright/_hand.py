"""A hand's tracks, and the features that it gives a puppet."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._base import Doubles, Floats, Noted, Progress, StrPath, floats, known, made, misshapen, numbers, times_of
from ._errors import UsageError, announce

if TYPE_CHECKING:
    from typing_extensions import Unpack

Colours = Sequence[str | tuple[int, int, int]]

_CONTROLS = _native.control_names()
_ANGLES = ("roll", "spread")


class HandOptions(TypedDict, total=False):
    """How features are taken from a hand."""

    palm: Sequence[float] | None
    """The palm's pixel in the first frame with all three markers. By default it is guessed."""
    lines: Sequence[float] | None
    """Three lines from `palm`, in degrees from +x toward +y. Calibration waits until the tips lie on them."""
    smoothing: float
    """0 gives the exact solution, and the default of 1 suits an ordinary camera."""
    mirror: bool
    """Reverse the normalised x and roll."""


def markers(colours: Colours | None, pick: Sequence[Sequence[float]] | None) -> dict[str, Any]:
    """The markers' colours, as the engine spells them."""
    if pick is not None:
        return {"pick": numbers(pick, "pick").ravel()}
    words = (
        colour if isinstance(colour, str) else "".join(f"{part:02x}" for part in colour) for colour in colours or ()
    )
    return {"colours": ",".join(words) or None}


def two_hands(points: Floats, name: str) -> Floats:
    """(frames, hands, 21, 3) with NaN for a second hand that is absent."""
    if points.ndim != 4 or points.shape[1] > 2 or points.shape[2:] != (21, 3):
        raise misshapen(name, "of three tips (3, 2), a hand (21, 3) or two hands (2, 21, 3) in each frame", points)
    return np.pad(points, ((0, 0), (0, 2 - points.shape[1]), (0, 0), (0, 0)), constant_values=np.nan)


class HandTracks(Noted):
    """Three fingertips, or the landmarks of one or two bare hands, in pixels with y down."""

    def __init__(self, points: ArrayLike, *, fps: float | None = None, times: ArrayLike | None = None) -> None:
        """`points` are (frames, 3, 2) for the thumb, index and middle tips, (frames, 21, 3) or (frames, 2, 21, 3).

        What is not seen is NaN.
        """
        given = numbers(points, "points")
        self._has_markers = given.shape[1:] == (3, 2)
        if not self._has_markers:
            given = two_hands(given[:, None] if given.ndim == 3 else given, "points")
        self._points, self._times = given.tobytes(), times_of(len(given), times, fps).tobytes()

    @property
    def times(self) -> Doubles:
        """(frames,): seconds."""
        return np.frombuffer(self._times, np.float64)

    @property
    def points(self) -> Floats:
        """(frames, 3, 2) for markers, or (frames, 2, 21, 3) for bare hands."""
        return floats(self._points, len(self.times), *((3, 2) if self._has_markers else (2, 21, 3)))

    def features(self, *, live: bool = False, **options: Unpack[HandOptions]) -> Features:
        """The features of every frame. With `live`, no frame depends on a later one."""
        keywords = known(options, HandOptions) | {"live": live}
        arrays, notes = _native.extract_features(self._times, self._points, self._has_markers, keywords)
        return made(Features, _arrays=arrays, _notes=self._notes + announce(notes), _inputs=self._inputs)

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes three fingertips as .csv."""
        if not self._has_markers:
            raise UsageError("a bare hand has no markers to write; save its features")
        self._spare(path, overwrite)
        _native.save_tracks(self._times, self._points, path)

    def __repr__(self) -> str:
        return f"<HandTracks: {len(self.times)} frames of {'markers' if self._has_markers else 'landmarks'}>"


def load_hand(
    path: StrPath,
    *,
    colours: Colours | None = None,
    pick: Sequence[Sequence[float]] | None = None,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    progress: Progress | None = None,
) -> HandTracks:
    """Reads tracks or landmarks from CSV or JSON, or follows three markers in a video, which needs ffmpeg.

    The markers have these `colours`, or those at the three pixels `pick` of the first frame. `size` is the picture's,
    for landmarks that are shares of it.
    """
    loaded = _native.load_hand(path, markers(colours, pick) | {"input_fps": fps, "size": size}, progress)
    origin = {"_notes": announce(loaded.pop("notes"), Path(path)), "_inputs": (Path(path).absolute(),)}
    return made(HandTracks, **origin, **{f"_{name}": value for name, value in loaded.items()})


class Features(Noted):
    """What one or two hands did, by names such as "index", "roll" and "second.x"."""

    def __init__(
        self, normalised: Mapping[str, ArrayLike], *, fps: float | None = None, times: ArrayLike | None = None
    ) -> None:
        """Curves of your own, to drive a puppet: from -1 to 1 for x, y, roll and depth, and from 0 to 1 for the rest."""
        curves = {name: numbers(curve, name) for name, curve in normalised.items()}
        shapes = {curve.shape for curve in curves.values()}
        if len(shapes) != 1 or len(shape := shapes.pop()) != 1:
            raise UsageError("give at least one curve, and the same number of frames in each")
        values, seen = np.full((shape[0], len(_CONTROLS), 2), np.nan, np.float32), np.zeros((shape[0], 2), np.bool_)
        for name, curve in curves.items():
            if name not in _CONTROLS:
                raise UsageError(f"no feature is called {name!r}; they are {', '.join(_CONTROLS)}")
            values[:, _CONTROLS.index(name)] = curve[:, None]
            seen[:, int(name.startswith("second."))] |= np.isfinite(curve)
        self._arrays = times_of(shape[0], times, fps).tobytes(), values.tobytes(), seen.tobytes()

    @property
    def times(self) -> Doubles:
        """(frames,): seconds."""
        return np.frombuffer(self._arrays[0], np.float64)

    def _curves(self, part: int) -> dict[str, Floats]:
        values = floats(self._arrays[1], len(self.times), len(_CONTROLS), 2)[..., part]
        return {name: curve for name, curve in zip(_CONTROLS, values.T) if np.isfinite(curve).any()}

    @property
    def raw(self) -> dict[str, Floats]:
        """Each feature as measured, in pixels and degrees. It is NaN before its hand appears."""
        curves = self._curves(0)
        return {name: np.degrees(curve) if name.endswith(_ANGLES) else curve for name, curve in curves.items()}

    @property
    def normalised(self) -> dict[str, Floats]:
        """Each feature as a rig takes it."""
        return self._curves(1)

    @property
    def seen(self) -> NDArray[np.bool_]:
        """(frames, 2): whether each hand was seen."""
        return np.frombuffer(self._arrays[2], np.bool_).reshape(-1, 2)

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes the raw values as .csv."""
        self._spare(path, overwrite)
        _native.save_features(self._arrays, path)

    def __repr__(self) -> str:
        return f"<Features: {len(self.times)} frames of {', '.join(self.normalised)}>"
