"""Finished work: a shot of several clips, a layer, a steered path, and a set of clips for a game."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from numpy.typing import ArrayLike

from . import _native
from ._base import Noted, StrPath, known, made, misshapen, names_in, need, numbers
from ._errors import UsageError, announce
from ._library import Library
from ._motion import Clip, Motion, assets, files_of
from ._repair import as_clip
from ._skeleton import Character


class JoinOptions(TypedDict, total=False):
    """When a join is made, in seconds. What is left out is found."""

    leave: float
    enter: float
    fade: float


class Join(NamedTuple):
    """How two clips of a shot were joined. Its times are as in `Transition`."""

    leave: float
    enter: float
    start: float
    fade: float
    is_bridge: bool
    """Whether that time was added between the clips, as they share no pose."""


class Shot(Clip):
    """Clips one after another."""

    _joins: Sequence[tuple[float, float, float, float, bool]]

    @property
    def joins(self) -> tuple[Join, ...]:
        """One fewer than the clips."""
        return tuple(Join(*row) for row in self._joins)


def _first_and_others(motions: Iterable[Motion]) -> tuple[Clip, dict[str, Clip]]:
    clips = [as_clip(motion) for motion in motions]
    if not clips:
        raise UsageError("give at least one motion")
    return clips[0], {str(place): clip for place, clip in enumerate(clips[1:])}


def sequence(
    motions: Iterable[Motion], *, joins: Sequence[JoinOptions | None] = (), library: Library | None = None
) -> Shot:
    """Plays clips in turn, each whole but for its joins, and from wherever the body then stands.

    `joins` has an entry for each join, in order. Where two clips share no pose, a `library` helps to bridge them.
    """
    first, others = _first_and_others(motions)
    wishes = [known(join, JoinOptions) | {"after": place + 1} for place, join in enumerate(joins) if join]
    named = {} if library is None else {"library": need(library, Library, "library")}
    step = {"do": "sequence", "with": list(others), "join": wishes} | {name: name for name in named}
    return first._apply(Shot, step, **others, **named)


def layer(
    base: Motion,
    over: Motion,
    joints: str | Iterable[str],
    *,
    at: float = 0,
    fade: float | None = None,
    weight: float = 1,
    additive: bool = False,
) -> Clip:
    """Puts the `joints` of `over`, and all that they carry, on `base` from the second `at`.

    With `additive`, their change from the first frame of `over` is added instead.
    """
    step = {"do": "layer", "over": "over", "joints": names_in(joints), "at": at, "fade": fade, "weight": weight}
    return as_clip(base)._apply(Clip, step | {"additive": additive}, over=as_clip(over))


def steer(
    motion: Motion, *, turn: float | None = None, path: StrPath | ArrayLike | None = None, speed: float | None = None
) -> Clip:
    """Bends a clip's travel by `turn` degrees to the left, or along a `path`: a table's file, or (points, 2) of X and Z.

    `speed` is in metres a second.
    """
    step: dict[str, Any] = {"do": "steer", "turn": turn, "speed": speed}
    if isinstance(path, str | os.PathLike):
        return as_clip(motion)._apply(Clip, step | {"path": "path"}, path=path)
    if path is not None:
        points = numbers(path, "path")
        if points.ndim != 2 or points.shape[1] != 2:
            raise misshapen("path", "(points, 2)", points)
        step["through"] = points.tolist()
    return as_clip(motion)._apply(Clip, step)


class ClipSet(Noted):
    """Named clips on one character, at one rate, each from the origin and facing +Z."""

    character: Character
    """With a root bone, which is added if it had none."""
    clips: dict[str, Clip]
    _tolerance: float | None

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes them all in one `.glb`, `.gltf` or `.fbx`."""
        clips = [(name, clip._handle) for name, clip in self.clips.items()]
        given = {"clips": clips, "character": self.character._handle, "tolerance": self._tolerance}
        announce(_native.save(given, path, False, list(self._inputs), {"overwrite": overwrite})[1], Path(path))

    def __repr__(self) -> str:
        return f"<ClipSet of {', '.join(self.clips)}>"


def pack(
    motions: Iterable[Motion] | Mapping[str, Motion],
    to: Character | None = None,
    *,
    in_place: bool = False,
    fps: float | None = None,
    tolerance: float | None = None,
) -> ClipSet:
    """Makes a game's set of clips. They are named by a mapping's keys, or else after their files.

    Travel and heading go on the root bone, or with `in_place` are taken out. Keys are dropped as long as no joint moves
    by more than `tolerance` millimetres.
    """
    first, others = _first_and_others(motions.values() if isinstance(motions, Mapping) else motions)
    every = [first, *others.values()]
    stems = [clip.source.stem if clip.source else f"Clip{place + 1}" for place, clip in enumerate(every)]
    named: dict[str, Clip | Character] = dict(others) if to is None else {**others, "to": need(to, Character, "to")}
    step = {"do": "pack", "with": list(others), "to": None if to is None else "to", "in_place": in_place, "fps": fps}
    step |= {"tolerance": tolerance, "names": list(motions) if isinstance(motions, Mapping) else stems}
    (done,) = _native.apply(step, [first._given()], assets(named), None)
    inputs = files_of([first, *named.values()])
    character = made(Character, _handle=done["handle"], _is_mapped=True, _inputs=inputs)
    packed = zip(every, done["facts"]["clips"], strict=True)
    clips = {name: source._then(Clip, handle, _character=character, _is_cut=True) for source, (name, handle) in packed}
    fields = {"_notes": announce(done["notes"]), "_inputs": inputs, "_tolerance": done["facts"]["tolerance"]}
    return made(ClipSet, character=character, clips=clips, **fields)
