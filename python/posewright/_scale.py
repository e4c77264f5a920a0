"""Motion on another body: retargeting and scaling."""

from __future__ import annotations

from typing import Any, Literal

from . import _native
from ._base import Floats, StrPath, floats, made, need
from ._errors import UsageError
from ._motion import Clip, Motion
from ._repair import as_clip
from ._skeleton import Character


def _fitting(clip: Clip, character: Character | None, in_place: bool) -> dict[str, Any]:
    # Whoever gives a map may leave parts of the body out of it.
    is_mapped = clip._was_read_with("humanoid_map") is not None or any(
        figure._is_mapped for figure in (character, clip.character) if figure
    )
    return {"in_place": in_place, "partial_maps": is_mapped}


def retarget(motion: Motion, to: Character, *, in_place: bool = False) -> Clip:
    """Puts a humanoid's motion on another, of any rest pose and proportions. `in_place` takes out the travel."""
    clip, character = as_clip(motion), need(to, Character, "to")
    handle, notes = _native.retarget(clip._handle, character._handle, _fitting(clip, character, in_place))
    return clip._then(Clip, handle, notes, _character=character)


class Scaled(Clip):
    """A clip at a new size."""

    laws: dict[str, float]
    """What each quantity was multiplied by, as `scaling_laws` gives it."""
    height: float | None
    """The new body's in metres, if it is known."""
    flights: tuple[range, ...]
    """The frames in which the centre of mass was put on a parabola."""
    _bone_factors: bytes
    _is_resized: bool

    @property
    def bone_factors(self) -> Floats:
        """(joints,): how many times larger each bone has become."""
        return floats(self._bone_factors, -1)

    def save(self, path: StrPath, *, clip_name: str | None = None, keep_clips: bool = False) -> None:
        """As `Clip.save`."""
        if keep_clips and self._is_resized:
            raise UsageError("a character's own clips do not suit its new size; leave out keep_clips")
        super().save(path, clip_name=clip_name, keep_clips=keep_clips)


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
    is_resized = any(value is not None for value in size.values())
    if not (is_resized or to or childlike):
        raise UsageError("give a factor, a height, an age, a character or childlike")
    clip = as_clip(motion)
    keywords = _fitting(clip, None if to is None else need(to, Character, "to"), in_place) | size
    keywords |= {"childlike": childlike, "seed": seed, "sex": sex, "length_only": length_only}
    keywords |= {"performer_height": performer_height, "performer_age": performer_age}
    keywords |= {"to": to and to._handle, "character": clip.character and clip.character._handle}
    done = _native.scale(clip._handle, keywords)
    return clip._then(
        Scaled,
        done["clip"],
        done["notes"],
        laws=dict(done["laws"]),
        height=done["height"],
        flights=tuple(range(*frames) for frames in done["flights"]),
        _bone_factors=done["bone_factors"],
        _is_resized=is_resized,
        _character=done["character"]
        and made(Character, _handle=done["character"], _is_mapped=keywords["partial_maps"]),
    )


def scaling_laws(length: float, *, mass: float | None = None, inertia: float | None = None) -> dict[str, float]:
    """What each quantity is multiplied by for a body `length` times as long to move alike under the same gravity.

    The ratios of `mass` and `inertia` are for a body of another build.
    """
    return dict(_native.scaling_laws(length, mass, inertia))
