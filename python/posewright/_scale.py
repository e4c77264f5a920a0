"""Motion on another body: retargeting and scaling."""

from __future__ import annotations

from typing import Literal

from . import _native
from ._base import Floats, floats, need
from ._errors import UsageError
from ._motion import Clip, Motion
from ._repair import as_clip
from ._skeleton import Character


def retarget(motion: Motion, to: Character, *, in_place: bool = False) -> Clip:
    """Puts a humanoid's motion on another, of any rest pose and proportions. `in_place` takes out the travel."""
    moved = as_clip(motion)._apply(
        Clip, {"do": "retarget", "to": "to", "in_place": in_place}, to=need(to, Character, "to")
    )
    moved._character = to
    return moved


class Scaled(Clip):
    """A clip at a new size."""

    laws: dict[str, float]
    """What each quantity was multiplied by, as `scaling_laws` gives it."""
    height: float | None
    """The new body's in metres, if it is known."""
    flights: tuple[range, ...]
    """The frames in which the centre of mass was put on a parabola."""
    _bone_factors: bytes

    @property
    def bone_factors(self) -> Floats:
        """(joints,): how many times larger each bone has become."""
        return floats(self._bone_factors, -1)


def scale(
    motion: Motion,
    *,
    factor: float | None = None,
    height: float | None = None,
    age: float | None = None,
    to: Character | None = None,
    childlike: float = 0.0,
    seed: int = 0,
    sex: Literal["male", "female"] | None = None,
    performer_height: float | None = None,
    performer_age: float | None = None,
    length_only: bool = False,
    in_place: bool = False,
) -> Scaled:
    """Scales lengths by L and time by √L, which keeps gravity.

    The size is a `factor`, a `height` in metres, an `age` from 2 to 20 with its proportions, or that of the character
    `to`. `childlike`, from 0 to 1, adds a child's manner, and `seed` chooses how its repetitions differ.
    """
    size = {"factor": factor, "height": height, "age": age}
    if all(value is None for value in size.values()) and not (to or childlike):
        raise UsageError("give a factor, a height, an age, a character or childlike")
    step = {"do": "scale", "childlike": childlike, "seed": seed, "sex": sex, "length_only": length_only} | size
    step |= {"performer_height": performer_height, "performer_age": performer_age}
    named = {} if to is None else {"to": need(to, Character, "to")}
    scaled = as_clip(motion)._apply(Scaled, step | {"to": to and "to", "in_place": in_place}, **named)
    scaled.laws, scaled.flights = dict(scaled.laws), tuple(range(*frames) for frames in vars(scaled)["flights"])
    return scaled


def scaling_laws(length: float, *, mass: float | None = None, inertia: float | None = None) -> dict[str, float]:
    """What each quantity is multiplied by for a body `length` times as long to move alike under the same gravity.

    The ratios of `mass` and `inertia` are for a body of another build.
    """
    return dict(_native.scaling_laws(length, mass, inertia))
