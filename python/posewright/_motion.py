"""Takes of points, and clips on a skeleton."""

from __future__ import annotations

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._base import (
    Axis,
    Doubles,
    Floats,
    Noted,
    Stored,
    StrPath,
    Unit,
    floats,
    made,
    misshapen,
    need,
    numbers,
    pack,
    shaped,
    times_of,
)
from ._errors import NoBodyError, NoteParts, UsageError, announce
from ._options import read_keywords
from ._picture import Picture, draw
from ._skeleton import Character, Skeleton

M = TypeVar("M", bound="Motion")

# Colouring a take's faults means repairing it, which a notebook should not wait long for.
_THUMBNAIL_SECONDS = 20.0


class Motion(Noted):
    """A `Take` or a `Clip`. Neither ever changes, and their arrays are read-only."""

    source: Path | None = None
    """The file that it comes from."""
    _handle: _native.Handle
    _character: Character | None = None
    _read: dict[str, Any] | None = None
    """The options that it was read with, under the engine's names."""
    _is_cut: bool = False
    """Whether its times no longer match its file's."""

    @property
    def times(self) -> Doubles:
        """(frames,): seconds."""
        raise NotImplementedError

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last."""
        return float(self.times[-1] - self.times[0])

    def __len__(self) -> int:
        return len(self.times)

    def _then(self, cls: type[M], handle: _native.Handle, notes: Iterable[NoteParts] = (), **fields: Any) -> M:
        """What an operation made of it, which keeps its origin, its notes and its character."""
        kept = {name: getattr(self, name) for name in ("source", "_read", "_is_cut", "_character", "_inputs")}
        return made(cls, **kept | fields, _handle=handle, _notes=self._notes + announce(notes, self.source))

    def _given(self) -> dict[str, Any]:
        """It as the input of a step."""
        character = self._character and self._character._handle
        origin = {"source": self.source, "read": self._read, "notes": list(self._notes)}
        return {"handle": self._handle, "character": character} | origin

    def _apply(self, cls: type[M], step: dict[str, Any], **named: Stored | StrPath) -> M:
        """What the engine's `step` makes of it. The step's options call each of `named` by its keyword."""
        (done,) = _native.apply(step, [self._given()], assets(named), None)
        result = self._then(cls, done["handle"], done["notes"], **done["facts"])
        result._inputs += files_of(named.values())
        if step["do"] == "scale" and done["character"]:
            body = named.get("to") or self._character
            fields = {"_is_mapped": getattr(body, "_is_mapped", False), "_inputs": getattr(body, "_inputs", ())}
            result._character = made(Character, _handle=done["character"], **fields)
        return result

    def _save(self, path: StrPath, own_form: bool = False, **write: Any) -> list[Path]:
        files, notes = _native.save(self._given(), path, own_form, list(self._inputs), write)
        announce(notes, Path(path))
        return files

    @property
    def _label(self) -> str:
        return self.source.name if self.source else type(self).__name__.lower()

    @cached_property
    def _thumbnail(self) -> Picture:
        shown = self.trim(end=_THUMBNAIL_SECONDS) if isinstance(self, Take) else self
        return draw([shown._given()], "png", {"labels": [self._label], "height": 220, "frames": 6})

    def _repr_png_(self) -> bytes:
        return self._thumbnail.data

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{html.escape(str(note))}</li>" for note in self.notes)
        return f"<div><p>{html.escape(repr(self)[1:-1])}</p>{self._thumbnail._repr_html_()}<ul>{notes}</ul></div>"


def _asset(value: Stored | StrPath) -> object:
    if isinstance(value, Character):
        return value._handle, value._is_mapped
    return value._given() if isinstance(value, Motion) else getattr(value, "_handle", value)


def assets(named: Mapping[str, Stored | StrPath]) -> dict[str, object]:
    """What a step names, as the native module takes it."""
    return {name: _asset(value) for name, value in named.items()}


def files_of(values: Iterable[Stored | StrPath]) -> tuple[Path, ...]:
    """The files that these are, or were made from."""
    groups = (value._inputs if isinstance(value, Stored) else [Path(value).absolute()] for value in values)
    return tuple(file for group in groups for file in group)


class Take(Motion):
    """Named points over time, in the sensor's own space."""

    layout: str | None = None
    """The name of the sensor's layout."""
    people: tuple[str, ...] = ()
    """The ids of everyone in its file."""
    person: str | None = None
    """The one of `people` whose points these are."""

    def __init__(
        self,
        positions: ArrayLike,
        *,
        layout: StrPath | None = None,
        names: Sequence[str] | None = None,
        fps: float | None = None,
        times: ArrayLike | None = None,
        confidence: ArrayLike | None = None,
        unit: Unit | None = None,
    ) -> None:
        """Reads `positions` as a file of the same numbers would be read.

        Their shape is (frames, points, 3), or (frames, points, 4) with a confidence. A missing point is NaN or masked.
        The points are in the order of a `layout`, or have `names`. Landmarks that the layout derives are added.
        """
        points = numbers(positions, "positions")
        if points.ndim != 3 or points.shape[2] not in (3, 4) or points.size == 0:
            raise misshapen("positions", "(frames, points, 3) or (frames, points, 4)", points)
        frames, count, parts = points.shape
        if names is not None and len(names) != count:
            raise UsageError(f"there are {count} points and {len(names)} names")
        sure = points[..., 3] if parts == 4 else None
        if confidence is not None:
            sure = shaped(confidence, "confidence", (frames, count))
        loaded = _native.make_take(
            [str(name) for name in (range(count) if names is None else names)],
            None if times is None else times_of(frames, times, fps).tobytes(),
            points[..., :3].tobytes(),
            None if sure is None else sure.tobytes(),
            {"read": read_keywords({"layout": layout, "fps": fps, "unit": unit})},
        )
        self._handle, self._notes, self.layout = loaded["motion"], announce(loaded["notes"]), loaded["layout"]

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return _native.take_facts(self._handle)

    @property
    def names(self) -> tuple[str, ...]:
        """Each point's name. Those that the layout knows have humanoid names."""
        return tuple(self._facts["names"])

    @property
    def times(self) -> Doubles:
        """(frames,): seconds, which may be uneven."""
        return np.frombuffer(self._facts["times"], np.float64)

    @property
    def fps(self) -> float:
        """Its rate if that is even, or else the usual rate nearest its own."""
        return 1 / float(self._facts["frame_time"])

    @property
    def positions(self) -> Floats:
        """(frames, points, 3), with NaN where a point is missing."""
        return floats(self._facts["positions"], len(self), -1, 3)

    @property
    def confidence(self) -> Floats | None:
        """(frames, points): the sensor's own, from 0 to 1, if it gave any."""
        return floats(self._facts["confidence"], len(self), -1) if self._facts["confidence"] else None

    @property
    def measure(self) -> str:
        """What its numbers are: "metres", lengths in an "unknown" unit, or shares of an "image". With no depth they are
        "flat" shares, or "pixels"."""
        return str(self._facts["measure"])

    def index(self, name: str) -> int:
        """The point with this name."""
        if name not in self.names:
            raise UsageError(f"no point is called {name!r}; the points are {', '.join(self.names)}")
        return self.names.index(name)

    def _like(self, handle: _native.Handle, **fields: Any) -> Take:
        return self._then(Take, handle, layout=self.layout, people=self.people, person=self.person, **fields)

    def trim(self, start: float = 0.0, end: float = math.inf) -> Take:
        """The frames from `start` to `end`, both included, in seconds from the first."""
        return self._like(self._apply(Take, {"do": "trim", "start": start, "end": end})._handle, _is_cut=True)

    def resample(self, fps: float) -> Take:
        """The same motion at an even rate."""
        return self._like(self._apply(Take, {"do": "resample", "fps": fps})._handle)

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes the points as they are, to .csv or .trc. For other formats, `solve` or `repair` them."""
        self._save(path, overwrite=overwrite)

    def __repr__(self) -> str:
        return f"<Take: {len(self)} frames at {self.fps:.4g} fps, {len(self.names)} points, layout {self.layout}>"


class Clip(Motion):
    """A skeleton and its motion, in metres with Y up. Quaternions are x, y, z, w."""

    def __init__(
        self,
        skeleton: Skeleton,
        rotations: ArrayLike,
        translations: ArrayLike | None = None,
        *,
        fps: float,
    ) -> None:
        """`rotations` (frames, joints, 4) are local to the parents, and are normalised.

        `translations` are every joint's (frames, joints, 3), or the root's (frames, 3). The rest keep their offsets.
        """
        poses = pack_poses(need(skeleton, Skeleton, "skeleton"), rotations, translations)
        self._handle = _native.make_clip(skeleton._handle, poses, fps)

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return _native.clip_facts(self._handle)

    @cached_property
    def _local(self) -> Floats:
        return floats(_native.poses(self._handle, False), len(self), -1, 7)

    @cached_property
    def _world(self) -> Floats:
        return floats(_native.poses(self._handle, True), len(self), -1, 7)

    @cached_property
    def skeleton(self) -> Skeleton:
        """Its joints."""
        return made(Skeleton, _handle=self._facts["skeleton"])

    @property
    def character(self) -> Character | None:
        """The character that it is on, into which a glTF or VRM is saved."""
        return self._character

    @property
    def names(self) -> tuple[str, ...]:
        """Each joint's name."""
        return self.skeleton.names

    @property
    def times(self) -> Doubles:
        """(frames,): seconds."""
        return np.arange(self._facts["frames"], dtype=np.float64) * float(self._facts["frame_time"])

    @property
    def fps(self) -> float:
        """Frames a second."""
        return 1 / float(self._facts["frame_time"])

    @property
    def rotations(self) -> Floats:
        """(frames, joints, 4), local to the parents."""
        return self._local[..., :4]

    @property
    def translations(self) -> Floats:
        """(frames, joints, 3), local to the parents."""
        return self._local[..., 4:]

    @property
    def positions(self) -> Floats:
        """(frames, joints, 3), in the world."""
        return self._world[..., 4:]

    @property
    def world_rotations(self) -> Floats:
        """(frames, joints, 4), in the world."""
        return self._world[..., :4]

    @cached_property
    def _carried(self) -> dict[str, Any]:
        return _native.carried(self._handle)

    @property
    def curves(self) -> dict[str, Floats]:
        """(frames,) for each morph or expression that it drives: its weight."""
        return {name: floats(weights, -1) for name, weights in self._carried["weights"]}

    @property
    def scales(self) -> dict[str, Floats]:
        """(frames, 3) for each joint that it scales: the factors along the joint's own axes."""
        return {self.names[joint]: floats(factors, -1, 3) for joint, factors in self._carried["scales"]}

    @property
    def contacts(self) -> NDArray[np.bool_] | None:
        """(frames, 2, 2): whether the left and the right foot's heel and toe are planted. None if that is not known."""
        planted = self._carried["contacts"]
        return None if planted is None else np.frombuffer(planted, np.bool_).reshape(-1, 2, 2)

    @property
    def invented(self) -> NDArray[np.bool_]:
        """(frames, joints): whether a joint's motion was made up, and not captured."""
        flags = np.zeros((len(self), len(self.skeleton)), np.bool_)
        for joint, start, end in self._carried["invented"]:
            flags[start:end, joint] = True
        return flags

    @property
    def file_unit(self) -> float:
        """The metres in one unit of a BVH of it."""
        return float(self._facts["unit"])

    @property
    def file_up(self) -> str:
        """The axis that points up in a BVH of it."""
        return str(self._facts["up"])

    def index(self, name: str) -> int:
        """The joint with this name, or else at this humanoid bone."""
        return self.skeleton.index(name)

    def centre_of_mass(self, *, age: float = 20.0) -> Floats:
        """(frames, 3), in the world, with the masses of a person of `age` years. At 20 they are an adult's."""
        if not 0 <= age < math.inf:
            raise UsageError(f"age must be a number of years, not {age}")
        centres = _native.centre_of_mass(self._handle, age)
        if centres is None:
            raise NoBodyError("a centre of mass needs hips and shoulders; name them in a humanoid map")
        return floats(centres, -1, 3)

    def with_poses(self, rotations: ArrayLike, translations: ArrayLike | None = None) -> Clip:
        """Other frames on the same skeleton and character, at the same rate.

        With no `translations` it keeps its own, and the number of frames cannot change. With as many frames, its
        curves stay too.
        """
        poses = pack_poses(self.skeleton, rotations, self.translations if translations is None else translations)
        return self._then(Clip, _native.with_poses(self._handle, poses))

    def with_notation(
        self,
        *,
        unit: Unit | None = None,
        up: Axis | None = None,
        rotation_order: Literal["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"] | None = None,
    ) -> Clip:
        """The same motion, to be written to BVH with another unit, up axis or order of rotations."""
        return self._apply(Clip, {"do": "notation", "out_unit": unit, "out_up": up, "rotation_order": rotation_order})

    def trim(self, start: float = 0.0, end: float = math.inf) -> Clip:
        """The frames from `start` to `end`, both included, in seconds."""
        return self._apply(Clip, {"do": "trim", "start": start, "end": end})

    def resample(self, fps: float) -> Clip:
        """The same motion at another rate."""
        return self._apply(Clip, {"do": "resample", "fps": fps})

    def mirror(self) -> Clip:
        """Exchanges left and right."""
        return self._apply(Clip, {"do": "mirror"})

    def to_take(self) -> Take:
        """Its joints' world positions, without the bones' ends."""
        return self._then(Take, _native.to_take(self._handle), _character=None, _read=None)

    def save(
        self, path: StrPath, *, clip_name: str | None = None, keep_clips: bool = False, overwrite: bool = False
    ) -> None:
        """Writes .bvh, .glb, .gltf, .vrm, .vrma, .csv or .trc, whole or not at all.

        A glTF holds its character, or else a mannequin. `keep_clips` keeps the character's own clips beside this one,
        as is always done in the character's own file. A file that it was made from is replaced only with `overwrite`.
        """
        self._save(path, clip_name=clip_name, keep_clips=keep_clips, overwrite=overwrite)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} frames at {self.fps:.4g} fps, {len(self.skeleton)} joints>"


def pack_poses(skeleton: Skeleton, rotations: ArrayLike, translations: ArrayLike | None) -> bytes:
    turns, joints = numbers(rotations, "rotations"), len(skeleton)
    if turns.shape[1:] != (joints, 4):
        raise misshapen("rotations", f"(frames, {joints}, 4)", turns)
    moves = np.tile(skeleton.offsets, (len(turns), 1, 1))
    if translations is not None:
        given = numbers(translations, "translations")
        if given.shape == (len(turns), 3):
            moves[:, 0] = given
        elif given.shape == moves.shape:
            moves = given
        else:
            raise misshapen("translations", f"{moves.shape} or {(len(turns), 3)}", given)
    return pack(turns, moves)
