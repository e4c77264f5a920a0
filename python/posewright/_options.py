"""Keyword arguments that several functions share."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from ._base import Axis, Stored, StrPath, Unit, known, names_in, reading

if TYPE_CHECKING:
    from ._library import Library, Prior


class ReadOptions(TypedDict, total=False):
    """What a file does not say about itself. What is not given is guessed, with a note."""

    layout: StrPath | None
    """The sensor's layout: one of `layouts()`, or a .toml file."""
    person: str | int | None
    """Whom to read of several: an id, or a number from one."""
    model: Literal["lite", "full", "heavy"] | None
    """The model that tracks a video."""
    body_only: bool
    """Leave a video's hands and face untracked, which is faster."""
    fps: float | None
    """Frames a second, for a file with no times."""
    unit: Unit | None
    """The file's unit, or its length in metres."""
    up: Axis | None
    """The file's axis that points up."""
    skeleton: StrPath | None
    """The .asf of an .amc."""
    clip: str | int | None
    """Which clip of a glTF or FBX: a name, or a number from one."""
    add_offsets: bool
    """Add a BVH's position channels to its offsets."""
    humanoid_map: StrPath | None
    """A TOML file that corrects which joint is which bone."""


class SolveOptions(TypedDict, total=False):
    """How a sensor's points are put in the world."""

    keep_space: bool
    """Stay in the sensor's axes and place, and not level, on the floor and facing +Z."""
    up: Axis | None
    """The sensor's axis that is nearest to up."""
    fingers: bool | None
    """Whether the skeleton has fingers. By default it has if the points do."""
    handedness: Literal["right", "left"] | None
    """That of the sensor's axes."""
    aspect: float | str | None
    """The image's width over its height, for normalised landmarks; for several views, text such as "16:9,9:16"."""
    size: Sequence[float] | None
    """The image's width and height, for points in pixels."""
    fov: float | None
    """The camera's angle of view across the image's longer side, in degrees."""
    mirrored: bool
    """Whether the image is a mirror image."""
    height: float | None
    """The performer's height in metres."""
    travel: Literal["auto", "feet", "none"]
    """Where the way through the world comes from: the feet, or with "none" the sensor."""


@dataclass(frozen=True)
class Selection:
    """Some joints over some seconds. With no joints it is all of them; "LeftArm" and the like are whole limbs."""

    joints: str | Sequence[str] = ()
    _: KW_ONLY
    start: float = 0.0
    end: float = math.inf


class RepairOptions(SolveOptions, total=False):
    """How faults are found and mended."""

    strength: float
    """From 0, which only fills what is missing, to 2. The default is 1."""
    protect: str | Selection | Sequence[str | Selection]
    """What to leave as the sensor gave it."""
    force: str | Selection | Sequence[str | Selection]
    """What to replace, however sound it looks."""
    library: Library | None
    """Motion to fill from."""
    prior: Prior | None
    """In place of the built-in one."""
    method: Literal["motion", "nearest"]
    """With "nearest", each frame borrows from the library's nearest pose."""
    alpha: float
    """For "nearest": how much that pose must resemble the trusted joints."""
    beta: float
    """For "nearest": how much the replaced joints must resemble their last frame."""
    distance_weights: Mapping[str, float]
    """For "nearest": each segment's share of the first term."""
    continuity_weights: Mapping[str, float]
    """For "nearest": each segment's share of the second term."""


def read_keywords(options: Mapping[str, object]) -> dict[str, Any]:
    return reading(known(options, ReadOptions))


def repair_keywords(options: Mapping[str, object]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options of the engine's step, and the handles that they name."""
    keywords, named = known(options, RepairOptions), {}
    for name in ("protect", "force"):
        given = keywords.get(name) or ()
        items = [given] if isinstance(given, str | Selection) else given
        chosen = [item if isinstance(item, Selection) else Selection(item) for item in items]
        keywords[name] = [vars(item) | {"joints": names_in(item.joints)} for item in chosen]
    for name in ("distance_weights", "continuity_weights"):
        keywords[name] = list(dict(keywords.get(name) or {}).items())
    for name in ("library", "prior"):
        if (given := keywords.get(name)) is not None:
            if not isinstance(given, Stored) or type(given).__name__ != name.title():
                raise TypeError(f"{name} must be a {name.title()}; open the file with load_{name}")
            keywords[name], named[name] = name, vars(given)["_handle"]
    return keywords, named
