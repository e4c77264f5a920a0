"""Characters that a hand drives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._base import Floats, Noted, StrPath, Unit, floats, known, made, names_in, need
from ._errors import UsageError, announce
from ._hand import Colours, Features, HandOptions, HandTracks, markers, two_hands
from ._live import Stream, points_in
from ._motion import Clip, Motion
from ._repair import as_clip
from ._skeleton import Character, Skeleton

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _layer(
    over: Motion | None, looped: bool, only: str | Sequence[str], replace: bool
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options of the engine's step, and the clip that they name."""
    named = {} if over is None else {"over": as_clip(over)._given()}
    return {"over": "over" if named else None, "loop": looped, "only": names_in(only), "replace": replace}, named


class Puppet(Noted):
    """A character and the rig that drives it. `load_puppet` opens one. It pickles as its name or its path."""

    _source: Path
    _unit: Unit | None

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return _native.load_puppet(self._source, {"read": {"unit": self._unit}})

    @cached_property
    def character(self) -> Character:
        """Whom it moves."""
        return made(Character, _handle=self._facts["character"])

    @property
    def rig(self) -> str:
        """Its rig as TOML, to be edited, saved and opened with `load_puppet`."""
        return str(self._facts["rig"])

    @property
    def controls(self) -> tuple[str, ...]:
        """The features that it listens to."""
        return tuple(self._facts["controls"])

    def perform(
        self,
        hand: Features | HandTracks,
        *,
        fps: float | None = None,
        over: Motion | None = None,
        looped: bool = False,
        only: str | Sequence[str] = (),
        replace: bool = False,
    ) -> Performance:
        """Performs a whole take, `over` a clip or an earlier performance if one is given.

        With `only`, just those features act. With `replace`, they take the place of that clip's motion.
        """
        features = hand.features() if isinstance(hand, HandTracks) else need(hand, Features, "hand")
        step, named = _layer(over, looped, only, replace)
        step |= {"do": "perform", "rig": "rig", "fps": fps}
        (done,) = _native.apply(step, [{"features": features._arrays}], named | {"rig": self._facts["puppet"]}, None)
        notes = self._notes + features._notes + announce(note for note in done["notes"] if note not in self._notes)
        inputs = (self._source, *features._inputs, *(() if over is None else over._inputs))
        return made(Performance, _handle=done["handle"], _character=self.character, _notes=notes, _inputs=inputs)

    def __repr__(self) -> str:
        return f"<Puppet: {self._source.name}>"


def load_puppet(source: StrPath = "robot", *, unit: Unit | None = None) -> Puppet:
    """Opens "robot", "squid", a .toml rig, or a character's file, for which a rig is proposed."""
    path = Path(source)
    puppet = made(Puppet, _source=path.absolute() if path.suffix else path, _unit=unit)
    puppet._notes = announce(puppet._facts["notes"], path)
    return puppet


class Performance(Clip):
    """A puppet's motion, with the scales and morphs that it performed."""

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        super().__setstate__(state)
        if state[0] == 1:  # It held no morphs, but all that is needed to perform again.
            puppet, features, keywords = (vars(self).pop(name) for name in ("_puppet", "_features", "_keywords"))
            over = keywords["over"] and made(Clip, _handle=keywords["over"])
            self._handle = puppet.perform(features, **keywords | {"over": over})._handle


@dataclass(frozen=True, eq=False)
class PuppetPose:
    """A puppet in one frame. The arrays have a row for each joint of `skeleton`, local to its parent."""

    skeleton: Skeleton
    rotations: Floats
    translations: Floats
    scales: Floats
    """The factor on each joint and all that hangs from it."""
    morphs: dict[str, float]
    features: dict[str, float]
    """Normalised. There are none before the hand is calibrated."""


class LivePuppet(Stream):
    """Follows a hand frame by frame, and poses a puppet with no delay."""

    def __init__(
        self,
        puppet: Puppet,
        *,
        fps: float | None = None,
        colours: Colours | None = None,
        pick: Sequence[Sequence[float]] | None = None,
        over: Motion | None = None,
        looped: bool = False,
        only: str | Sequence[str] = (),
        replace: bool = False,
        **options: Unpack[HandOptions],
    ) -> None:
        """The arguments are those of `load_hand`, `HandTracks.features` and `Puppet.perform`."""
        if fps is not None and not 0 < fps < np.inf:
            raise UsageError(f"fps must be above zero, not {fps}")
        hand = known(options, HandOptions) | markers(colours, pick)
        rig = need(puppet, Puppet, "puppet")._facts["puppet"]
        self._handle = _native.start_puppet(rig, hand, *_layer(over, looped, only, replace))
        self._fps, self._character = fps, puppet.character
        self._nobody = np.full((3, 2), np.nan, np.float32)

    def step(self, points: ArrayLike | None, *, time: float | None = None) -> PuppetPose:
        """Takes three tips (3, 2), a hand (21, 3) or two (2, 21, 3), in pixels; None if no hand is seen."""
        given = points_in(() if points is None else points)
        if given.size == 0:
            given = self._nobody
        elif given.shape != (3, 2):
            given = two_hands(given[None, None, :, :3] if given.ndim == 2 else given[None], "points")[0]
        self._nobody = np.full_like(given, np.nan)
        return self._pose(_native.step_puppet(self._handle, self._time(time), given.tobytes(), None))

    def step_image(self, image: ArrayLike, *, time: float | None = None) -> PuppetPose:
        """Finds the three markers in an RGB or RGBA picture of bytes. For OpenCV's, give `frame[..., ::-1]`."""
        pixels = np.asarray(image)
        if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] not in (3, 4):
            raise UsageError(f"image must be uint8 of (height, width, 3 or 4), not {pixels.dtype} of {pixels.shape}")
        size = pixels.shape[1], pixels.shape[0]
        return self._pose(_native.step_puppet(self._handle, self._time(time), pixels.tobytes(), size))

    def _pose(self, frame: dict[str, Any]) -> PuppetPose:
        local, morphs = floats(frame["local"], -1, 7), dict(zip(self._character.morph_names, frame["morphs"]))
        scales, features = floats(frame["scales"], -1), dict(frame["features"])
        return PuppetPose(self._character.skeleton, local[:, :4], local[:, 4:], scales, morphs, features)
