"""Solving and repair."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._base import Floats, Noted, Progress, StrPath, floats, known, made, need, written
from ._errors import UsageError
from ._motion import Clip, Motion, Take, assets, files_of
from ._options import RepairOptions, SolveOptions, repair_keywords
from ._picture import framed

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Run:
    """Consecutive frames in which one joint is not trusted."""

    joint: str
    frames: range
    state: str
    cue: str | None
    """The strongest reason to doubt it."""


def named(verdicts: Mapping[str, Any], what: str) -> NDArray[np.str_]:
    """The name of each verdict's "state" or "cue"."""
    return np.array(verdicts[f"{what}_names"]).take(np.frombuffer(verdicts[f"{what}s"], np.uint8))


class Report(Noted):
    """What became of each joint in each frame."""

    _handle: _native.Handle
    _title: str

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return _native.report_facts(self._handle)

    @property
    def joints(self) -> tuple[str, ...]:
        """The humanoid joints that were judged, in the order of the arrays."""
        return tuple(self._facts["joints"])

    @property
    def states(self) -> NDArray[np.str_]:
        """(frames, joints): "trusted", "replaced" or "undetected"."""
        return named(self._facts["verdicts"], "state").reshape(-1, len(self.joints))

    @property
    def cues(self) -> NDArray[np.str_]:
        """(frames, joints): why a joint was doubted, or ""."""
        return named(self._facts["verdicts"], "cue").reshape(-1, len(self.joints))

    @property
    def confidence(self) -> Floats:
        """(frames, joints): the belief, from 0 to 1, that the sensor had it right."""
        return floats(self._facts["verdicts"]["confidence"], -1, len(self.joints))

    @property
    def before(self) -> Floats:
        """(frames, joints, 3): where the input had each, in the result's space; NaN where it had none."""
        return floats(self._facts["before"], -1, len(self.joints), 3)

    @property
    def after(self) -> Floats:
        """(frames, joints, 3): where repair put each."""
        return floats(self._facts["after"], -1, len(self.joints), 3)

    @property
    def shares(self) -> dict[str, float]:
        """The share of all samples in each state."""
        return dict(self._facts["shares"])

    @property
    def runs(self) -> list[Run]:
        """Every stretch that is not trusted, joint by joint."""
        return [Run(joint, range(start, end), state, cue) for joint, start, end, state, cue in self._facts["runs"]]

    def save(self, path: StrPath, *, title: str | None = None, overwrite: bool = False) -> None:
        """Writes one self-contained .html page, or .json."""
        self._spare(path, overwrite)
        _native.save_report(self._handle, self._title if title is None else title, path)

    def _repr_html_(self) -> str:
        return framed(written("report.html", self.save).decode())

    def __repr__(self) -> str:
        return f"<Report: {', '.join(f'{share:.1%} {state}' for state, share in self.shares.items())}>"


class View(NamedTuple):
    """How one of several cameras was found to lie."""

    name: str
    offset: float
    """When its first frame was taken, in seconds of the result."""
    position: tuple[float, float, float]
    rotation: tuple[float, float, float, float]
    """From its axes, which are X right, Y down and Z ahead."""
    fov: float
    mirrored: bool
    error: float
    """The mean distance in its picture from the joints that it saw to the fused ones, in pixels."""
    share: float
    """The share of the frames in which it had a part."""


class Repaired(Clip):
    """A solved or repaired clip."""

    _views: Sequence[tuple[Any, ...]] = ()
    _calibration: bytes = b""

    @property
    def views(self) -> tuple[View, ...]:
        """One for each camera, if there were several."""
        return tuple(View(*row) for row in self._views)

    def save_calibration(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes where those cameras stood, as the .toml that Pose2Sim, Anipose and FreeMoCap use."""
        if not self._calibration:
            raise UsageError("only a take of several views has a calibration")
        self._spare(path, overwrite)
        _native.save_bytes(self._calibration, path)

    @cached_property
    def report(self) -> Report:
        """What was replaced, and why."""
        return made(Report, _handle=self._handle, _title=self._label, _notes=self._notes, _inputs=self._inputs)

    def in_form_of(self, take: Take) -> Take:
        """The `take` that was repaired, with its points mended: the same names, times, unit and axes."""
        if abs(need(take, Take, "take").duration - self.duration) > max(1 / self.fps, 1 / take.fps):
            raise UsageError(f"this take lasts {take.duration:.2f} s, so it is not the one that was repaired")
        return take._like(_native.in_form_of(self._handle, take._handle))

    def save_in_own_form(self, path: StrPath, *, overwrite: bool = False) -> Path | None:
        """Writes its source file again, with the points mended and each joint's state added.

        Where the format has no room for the states, they go into a table beside it, whose path is returned.
        """
        if self.source is None or self._read is None or self._is_cut:
            raise UsageError("this is not the whole of a file; for arrays or a trimmed take, use in_form_of")
        return next(iter(self._save(path, own_form=True, overwrite=overwrite)[1:]), None)


def _run(
    motions: Iterable[Motion], step: dict[str, Any], named: dict[str, Any], progress: Progress | None
) -> list[Repaired]:
    motions, up = [need(motion, Motion, "motion") for motion in motions], step.pop("up", None)
    people = [motion._given() | ({"read": (motion._read or {}) | {"up": up}} if up else {}) for motion in motions]
    results = _native.apply(step, people, named, progress)
    return [
        motion._then(Repaired, done["handle"], done["notes"], **done["facts"]) for motion, done in zip(motions, results)
    ]


def solve(take: Take, **options: Unpack[SolveOptions]) -> Repaired:
    """Gives points a rigid humanoid skeleton, believing all of them. Missing points are interpolated."""
    return solve_together([take], **options)[0]


def solve_together(takes: Iterable[Take], **options: Unpack[SolveOptions]) -> list[Repaired]:
    """As `solve`, for several people of one recording, who stay in one space."""
    return _run([need(take, Take, "take") for take in takes], known(options, SolveOptions) | {"do": "solve"}, {}, None)


def repair(
    motion: Motion,
    *,
    views: Iterable[Take] = (),
    calibration: StrPath | None = None,
    live: bool = False,
    progress: Progress | None = None,
    **options: Unpack[RepairOptions],
) -> Repaired:
    """Finds and replaces the faulty joints. Points get a rigid humanoid skeleton; a clip keeps its own.

    `views` are other cameras' takes of the same performance, which need no `calibration`. With `live`, no frame depends
    on a later one. `progress` is told the share that is done.
    """
    others = {f"view {place}": need(view, Take, "a view") for place, view in enumerate(views)}
    files = {} if calibration is None else {"calibration": calibration}
    keywords, named = repair_keywords(options)
    step = keywords | {"do": "repair", "live": live, "view": list(others)} | {name: name for name in files}
    (repaired,) = _run([motion], step, named | assets(others) | files, progress)
    repaired._inputs += files_of([*others.values(), *files.values()])
    return repaired


def repair_together(
    takes: Iterable[Take], *, live: bool = False, progress: Progress | None = None, **options: Unpack[RepairOptions]
) -> list[Repaired]:
    """As `repair`, for several people of one recording, who stay in one space."""
    keywords, named = repair_keywords(options)
    return _run(takes, keywords | {"do": "repair", "live": live}, named, progress)


def as_clip(motion: Motion) -> Clip:
    """Points are solved, not repaired, as on the command line."""
    return solve(motion) if isinstance(motion, Take) else need(motion, Clip, "motion")
