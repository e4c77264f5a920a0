"""Blends, transitions and cycles."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from numpy.typing import ArrayLike

from . import _native
from ._base import Noted, known, need, numbers, shaped
from ._errors import UsageError, announce
from ._motion import Clip, Motion, files_of
from ._repair import as_clip
from ._warp import Reach

if TYPE_CHECKING:
    from typing_extensions import Unpack

Weights = ArrayLike | Mapping[float, ArrayLike]


class BlendOptions(TypedDict, total=False):
    """How a blend is made."""

    start_at_first: bool
    """Start at the first clip's place and heading. By default those are blended too."""
    shared_only: bool
    """Keep to the part of the action that all the clips share, even when one has all the weight."""
    free_feet: bool
    """Leave the feet as blending puts them."""


@dataclass(frozen=True)
class Outcome:
    """How near a blend came to a goal."""

    goal: str
    """One of "reach", "speed" and "turn"."""
    achieved: float | tuple[float, float, float]
    miss: float
    """In the goal's unit."""
    met: bool
    time: float | None = None
    """When the blend makes a reach."""


class Blended(Clip):
    """A blend, on the first clip's skeleton and at its rate."""

    weights: tuple[float, ...] | None
    """One for each clip, adding up to 1. None if they change over time."""
    outcomes: tuple[Outcome, ...]
    """One for each goal: the reaches, the speed, the turn."""


def _list(weights: ArrayLike) -> list[float]:
    return [float(weight) for weight in numbers(weights, "weights").ravel()]


def _goals(reach: Reach | Sequence[Reach], speed: float | None, turn: float | None) -> dict[str, Any]:
    reaches = []
    for goal in [reach] if isinstance(reach, Reach) else reach:
        need(goal, Reach, "reach")
        if goal.position is None or (goal.until, goal.falloff, goal.from_joint) != (None, None, None):
            raise UsageError("in a blend, a Reach has a joint, a position and at most a time")
        reaches.append({"joint": goal.joint, "position": shaped(goal.position, "position", (3,)), "time": goal.time})
    return {"reach": reaches, "speed": speed, "turn": turn}


class Registration(Noted):
    """Clips matched in time and on the floor. Making one is the slow part of blending: keep it, and blend it often."""

    def __init__(self, motions: Iterable[Motion], *, slope_limit: int = 3, whole: bool = False) -> None:
        """One clip may run `slope_limit` times faster than another. `whole` matches them from end to end."""
        self._clips = tuple(as_clip(motion) for motion in motions)
        self._keywords = {"slope_limit": slope_limit, "whole": whole}
        self._notes = (*(note for clip in self._clips for note in clip._notes), *announce(self._facts["notes"]))

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return _native.register([clip._handle for clip in self._clips], self._keywords)

    @property
    def spans(self) -> list[tuple[float, float]]:
        """For each clip, the seconds of it that match all the others."""
        return list(self._facts["spans"])

    @property
    def distances(self) -> list[float]:
        """For each clip, how far its joints are from the most typical clip's once matched, in metres."""
        return list(self._facts["distances"])

    def matching_times(self, clip: int, time: float) -> list[float] | None:
        """The time in each clip that matches `time` in one of them. None outside its span."""
        return _native.matching_times(self._facts["registration"], range(len(self._clips))[clip], time)

    def _mix(self, keywords: dict[str, Any]) -> Blended:
        done = _native.blend(self._facts["registration"], keywords)
        weights = done["weights"]
        shares = None if weights is None else tuple(weight / sum(weights) for weight in weights)
        outcomes = tuple(Outcome(**row) for row in done["outcomes"])
        blended = self._clips[0]._then(Blended, done["clip"], done["notes"], weights=shares, outcomes=outcomes)
        blended._notes = (*self._notes, *done["notes"])
        blended._inputs = files_of(self._clips)
        return blended

    def blend(
        self, weights: Weights | None = None, *, shares: bool = False, **options: Unpack[BlendOptions]
    ) -> Blended:
        """The blend with one relative weight for each clip; by default they are equal.

        A mapping gives weights at seconds of the result, or with `shares` at shares of the action from 0 to 1.
        """
        keywords = known(options, BlendOptions)
        if isinstance(weights, Mapping):
            keywords["key"] = [
                {"time": time, "is_share": shares, "weights": _list(weights[time])} for time in sorted(weights)
            ]
        elif weights is not None:
            keywords["weights"] = _list(weights)
        return self._mix(keywords)

    def solve(
        self,
        *,
        reach: Reach | Sequence[Reach] = (),
        speed: float | None = None,
        turn: float | None = None,
        **options: Unpack[BlendOptions],
    ) -> Blended:
        """The blend that comes nearest to these goals: places, metres a second, and degrees to the left."""
        goals = _goals(reach, speed, turn)
        if not goals["reach"] and speed is None and turn is None:
            raise UsageError("give a goal: a reach, a speed or a turn")
        return self._mix(known(options, BlendOptions) | goals)

    def measure(
        self,
        weights: ArrayLike,
        *,
        reach: Reach | Sequence[Reach] = (),
        speed: float | None = None,
        turn: float | None = None,
        **options: Unpack[BlendOptions],
    ) -> tuple[Outcome, ...]:
        """How near the blend with these weights comes to each goal."""
        keywords = known(options, BlendOptions) | _goals(reach, speed, turn)
        rows = _native.measure_blend(self._facts["registration"], _list(weights), keywords)
        return tuple(Outcome(**row) for row in rows)

    def __repr__(self) -> str:
        return f"<Registration of {len(self._clips)} clips>"


def blend(
    motions: Iterable[Motion], weights: Weights | None = None, *, shares: bool = False, **options: Unpack[BlendOptions]
) -> Blended:
    """Matches clips and blends them once, as `Registration.blend` does."""
    return Registration(motions).blend(weights, shares=shares, **options)


class Transition(Clip):
    """Two clips joined. Times are in seconds."""

    leave: float
    """When, in the first clip, it has faded out."""
    enter: float
    """When, in the second clip, it starts to fade in."""
    start: float
    """When, in the result, the fade starts."""
    fade: float
    distance: float
    """How far apart the two clips' joints are during the fade, in metres."""


def transition(
    first: Motion,
    second: Motion,
    *,
    leave: float | None = None,
    enter: float | None = None,
    fade: float | None = None,
    free_feet: bool = False,
) -> Transition:
    """Plays `first`, fades into `second` where the two are most alike, and plays that from where the body stands."""
    one, other = as_clip(first), as_clip(second)
    step = {"do": "transition", "to": "to", "leave": leave, "enter": enter, "fade": fade, "free_feet": free_feet}
    joined = one._apply(Transition, step, to=other)
    joined._notes = (*one._notes, *other._notes, *joined._notes[len(one._notes) :])
    return joined


class Candidate(NamedTuple):
    """A stretch of a clip that would loop. Ask for its `length` to get it; the rest is as in `Cycle`."""

    length: float
    start: float
    period: float
    distance: float


class Cycle(Clip):
    """A seamless cycle, whose last frame is its first pose again."""

    start: float
    """The second of the source at which it starts."""
    period: float
    """The seconds of one repeat."""
    travel: tuple[float, float, float]
    """How far one repeat moves the body, in metres, or would if it were not in place."""
    turn: float
    """How many degrees one repeat turns it to its left, or would."""
    distance: float
    """How far apart the joints were at the two ends, in metres."""
    _candidates: Sequence[tuple[float, float, float, float]] = ()

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        """The cycles of other lengths that close best, the best first."""
        return tuple(Candidate(*row) for row in self._candidates)


def cycle(
    motion: Motion,
    *,
    length: float | None = None,
    fade: float | None = None,
    repeats: int = 1,
    straight: bool = False,
    in_place: bool = False,
    free_feet: bool = False,
) -> Cycle:
    """Loops a clip between the two moments of it that are most alike, about `length` seconds apart.

    It starts at the origin and faces +Z. `straight` takes out any turn that it makes.
    """
    step = {
        "do": "loop",
        "length": length,
        "fade": fade,
        "repeat": repeats,
        "straight": straight,
        "in_place": in_place,
        "free_feet": free_feet,
    }
    return as_clip(motion)._apply(Cycle, step)
