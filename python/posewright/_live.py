"""Repair of a stream, frame by frame."""

from __future__ import annotations

import time as clock
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._base import Floats, StrPath, Unit, floats, made, misshapen, need, numbers, shaped
from ._errors import Note, NoteParts, UsageError, announce, notes_of
from ._motion import Clip, assets, pack_poses
from ._options import RepairOptions, read_keywords, repair_keywords
from ._repair import named
from ._skeleton import Character, Skeleton

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_JUDGED = _native.live_joints()


class Landmark(Protocol):
    """A point as MediaPipe gives it. Its `visibility`, if it has one, is its confidence."""

    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...
    @property
    def z(self) -> float: ...


Points = ArrayLike | Sequence[Landmark]


def points_in(points: Any) -> Floats:
    """An array of points from an array, from landmarks, or from a message that holds them as `landmark`."""
    points = getattr(points, "landmark", points)
    if not isinstance(points, np.ndarray) and isinstance(points, Iterable):
        points = list(points)
        if points and hasattr(points[0], "x"):
            points = [(point.x, point.y, point.z, getattr(point, "visibility", None)) for point in points]
    return numbers(points, "points")


class Stream:
    """What live objects share: a clock for frames that come without a time."""

    _fps: float | None
    _count = 0

    def _time(self, time: float | None) -> float:
        self._count += 1
        if time is None:
            return (self._count - 1) / self._fps if self._fps else clock.perf_counter()
        if not np.isfinite(time):
            raise UsageError(f"time must be a finite number of seconds, not {time}")
        return time

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled; make one in each process")


@dataclass(frozen=True, eq=False)
class LivePose:
    """One repaired frame, in metres with Y up. The arrays have a row for each joint of `skeleton`."""

    time: float
    """Seconds since the first frame."""
    has_body: bool
    """False until a body has been seen; the pose is then a T-pose."""
    skeleton: Skeleton
    """The character's, or the performer's. That is a new object each time its bone lengths settle further."""
    rotations: Floats
    """Quaternions as x, y, z, w, local to the parents."""
    translations: Floats
    """Local to the parents."""
    positions: Floats
    """In the world."""
    world_rotations: Floats
    states: dict[str, str]
    """For each humanoid joint of the body: "trusted", "replaced" or "undetected"."""
    confidence: dict[str, float]
    """For each of those, the belief that the sensor had it right."""


class LiveRepairer(Stream):
    """Repairs a tracker's frames as they come, with no delay. Use it in a `with` block if it records."""

    def __init__(
        self,
        layout: StrPath | None = None,
        *,
        names: Sequence[str] | None = None,
        fps: float | None = None,
        unit: Unit | None = None,
        to: Character | None = None,
        in_place: bool = False,
        vmc: tuple[str, int] | None = None,
        record: StrPath | None = None,
        **options: Unpack[RepairOptions],
    ) -> None:
        """The points are in the order of a `layout`, or have `names`. With no `fps`, the first frames show the rate.

        Poses are put on the character `to`, sent to the VMC receiver at `vmc`, and recorded to the file `record`.
        """
        repair, named = repair_keywords(options)
        read = read_keywords({"layout": layout, "fps": fps, "unit": unit, "up": repair.pop("up", None)})
        if to is not None:
            named |= assets({"to": need(to, Character, "to")})
        keywords = {"names": None if names is None else list(names), "vmc": vmc, "record": record}
        self._handle = _native.start_live(keywords, read, repair, {"to": to and "to", "in_place": in_place}, named)
        self._fps, self._character, self._is_closed = fps, to, False
        self._skeleton: Skeleton
        self._told: list[NoteParts] = []
        self.recording: Clip | None = None
        """What was recorded, once it is closed."""
        self.recording_path: Path | None = None
        """Where that is: `record`, or the next free name if a file has that one."""

    def step(
        self, points: Points | None, confidence: ArrayLike | None = None, *, time: float | None = None
    ) -> LivePose:
        """Takes one frame of (points, 3), (points, 4) with a confidence, or MediaPipe's landmarks; None if nobody is seen.

        `time` is in seconds on any clock. Without it frames are 1/fps apart, or with no `fps` are timed as they come. A
        late or repeated frame gives the latest pose again.
        """
        given = points_in(() if points is None else points)
        if given.size == 0:
            given, confidence = given.reshape(0, 3), None
        if given.ndim != 2 or given.shape[1] not in (3, 4):
            raise misshapen("points", "(points, 3) or (points, 4)", given)
        sure = given[:, 3:] if confidence is None else shaped(confidence, "confidence", (len(given),))
        return self._pose(_native.step_points(self._open(), self._time(time), given[:, :3].tobytes(), sure.tobytes()))

    def step_pose(
        self,
        skeleton: Skeleton,
        rotations: ArrayLike,
        translations: ArrayLike | None = None,
        *,
        time: float | None = None,
    ) -> LivePose:
        """Takes one frame of a humanoid rig, as `Clip` takes many. The floor is at zero."""
        moves = None if translations is None else numbers(translations, "translations")[None]
        pose = pack_poses(need(skeleton, Skeleton, "skeleton"), numbers(rotations, "rotations")[None], moves)
        return self._pose(_native.step_pose(self._open(), self._time(time), skeleton._handle, pose))

    def _open(self) -> _native.Handle:
        if self._is_closed:
            raise UsageError("this LiveRepairer is closed; make another")
        return self._handle

    def _pose(self, frame: dict[str, Any]) -> LivePose:
        if frame["skeleton"] is not None:
            self._skeleton = made(Skeleton, _handle=frame["skeleton"])
            self._announce()
        local, world, verdicts = floats(frame["local"], -1, 7), floats(frame["world"], -1, 7), frame["verdicts"]
        return LivePose(
            time=frame["time"],
            has_body=frame["has_body"],
            skeleton=self._skeleton,
            rotations=local[:, :4],
            translations=local[:, 4:],
            positions=world[:, 4:],
            world_rotations=world[:, :4],
            states=dict(zip(_JUDGED, named(verdicts, "state").tolist())),
            confidence=dict(zip(_JUDGED, floats(verdicts["confidence"], -1).tolist())),
        )

    def _announce(self) -> None:
        self._told.extend(announce(note for note in _native.live_notes(self._handle) if note not in self._told))

    @property
    def notes(self) -> tuple[Note, ...]:
        """What has been guessed so far, and what cannot be carried over to the character."""
        return notes_of(_native.live_notes(self._handle))

    def close(self) -> None:
        """Stops sending, and writes the recording if a body was seen."""
        self._is_closed = True
        if (recorded := _native.finish_live(self._handle)) is not None:
            handle, self.recording_path, renamed = recorded
            notes = tuple(_native.live_notes(self._handle))
            self.recording = made(Clip, _handle=handle, _character=self._character, _notes=notes)
            announce(renamed)
        self._announce()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
