"""Keyword arguments that several functions share."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from ._base import Axis, StrPath, Unit, known, names_in

if TYPE_CHECKING:
    from ._library import Library, Prior


class ReadOptions(TypedDict, total=False):
    """What a file does not say about itself. What is not given is guessed, with a note."""

    layout: StrPath | None
    """The sensor's layout: one of `layouts()`, or a .toml file."""
    person: str | int | None
    """Whom to read of several: an id, or a number from one."""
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
    aspect: float | None
    """The image's width over its height, for normalised landmarks."""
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
    keywords = known(options, ReadOptions)
    for name in ("person", "clip"):
        if keywords.get(name) is not None:
            keywords[name] = str(keywords[name])
    if isinstance(keywords.get("layout"), os.PathLike):
        keywords["layout"] = os.fspath(keywords["layout"])
    return keywords


def repair_keywords(options: Mapping[str, object]) -> dict[str, Any]:
    keywords = known(options, RepairOptions)
    for name in ("protect", "force"):
        given = keywords.get(name) or ()
        items = [given] if isinstance(given, str | Selection) else given
        chosen = [item if isinstance(item, Selection) else Selection(item) for item in items]
        keywords[name] = [(names_in(item.joints), item.start, item.end) for item in chosen]
    for name in ("distance_weights", "continuity_weights"):
        keywords[name] = list(dict(keywords.get(name) or {}).items())
    for name in ("library", "prior"):
        given = keywords.get(name)
        if isinstance(given, str | os.PathLike):
            raise TypeError(f"{name} must be a {name.title()}; open the file with load_{name}")
        keywords[name] = getattr(given, "_handle", given)
    return keywords
