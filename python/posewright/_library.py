"""Motion libraries, searches of them, and priors."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from . import _native
from ._base import Noted, Progress, StrPath, made, need, paths_in
from ._errors import announce
from ._motion import Clip, Motion
from ._options import ReadOptions, read_keywords
from ._repair import as_clip

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Hit:
    """A segment of a library that shows the query's action."""

    source: str
    """Its clip's path or name."""
    start: float
    """In seconds of the source."""
    end: float
    mirrored: bool
    """Whether it is the mirror image that matches."""
    distance: float
    """0 for the same motion, and 0.6 or more for an unrelated one."""
    via: int
    """How many other matches lie between it and the query."""


class Library(Noted):
    """The indexed poses of many clips. `build_library` makes one, and `load_library` opens one."""

    _handle: _native.Handle
    _folder: Path | None = None

    @property
    def pose_count(self) -> int:
        """Its frames, mirror images included."""
        return _native.library_facts(self._handle)[0]

    @property
    def sources(self) -> tuple[str, ...]:
        """The paths or names of its clips."""
        return tuple(dict.fromkeys(_native.library_facts(self._handle)[1]))

    def find(
        self,
        query: Motion,
        *,
        top: int = 10,
        within: float | None = None,
        follow: int | None = None,
        mirrored: bool = True,
    ) -> list[Hit]:
        """The segments that are the same action as the whole `query`, nearest first. No two overlap.

        `within` is the greatest distance. Up to `follow` matches become queries in their turn.
        """
        keywords = {"top": top, "within": within, "follow": follow, "no_mirror": not mirrored}
        found = _native.find(self._handle, as_clip(query)._handle, keywords)
        return [Hit(*place, distance, via) for place, distance, via in found]

    def cut(self, hit: Hit, *, folders: StrPath | Iterable[StrPath] = (), **options: Unpack[ReadOptions]) -> Clip:
        """A hit as a clip, read from its source file and mirrored if need be. `folders` are where that may have moved."""
        places = paths_in(folders) + ([self._folder] if self._folder and not Path(hit.source).is_file() else [])
        place = hit.source, hit.start, hit.end, hit.mirrored
        return made(Clip, _handle=_native.cut_hit(self._handle, place, places, {"read": read_keywords(options)}))

    def save(self, path: StrPath) -> None:
        """Writes a .pwl file."""
        _native.save_library(self._handle, path)

    def __repr__(self) -> str:
        return f"<Library: {self.pose_count} poses of {len(self.sources)} clips>"


def load_library(path: StrPath) -> Library:
    """Maps a .pwl file into memory, which takes no time whatever its size."""
    return made(Library, _handle=_native.open_library(path), _folder=Path(path).absolute().parent)


def build_library(
    sources: StrPath | Iterable[StrPath] | Mapping[str, Motion],
    *,
    progress: Progress | None = None,
    **options: Unpack[ReadOptions],
) -> Library:
    """Builds a library from files and folders of humanoid motion, or from motions by name.

    A file in a folder that cannot be used is skipped with a warning.
    """
    keywords = {"read": read_keywords(options), "progress": progress}
    if isinstance(sources, Mapping):
        clips = [(name, as_clip(motion)._handle) for name, motion in sources.items()]
        return made(Library, _handle=_native.library_of(clips, keywords))
    handle, notes = _native.build_library(paths_in(sources), keywords)
    return made(Library, _handle=handle, _notes=announce(notes))


class Prior(Noted):
    """What repair knows of how people move. `fit_prior` makes one, and `load_prior` opens one."""

    _handle: _native.Handle

    def save(self, path: StrPath) -> None:
        """Writes a .pwp file."""
        _native.save_prior(self._handle, path)

    def __repr__(self) -> str:
        return "<Prior>"


def load_prior(path: StrPath | None = None) -> Prior:
    """Reads a .pwp file. With no path, it gives the built-in prior."""
    return made(Prior, _handle=_native.open_prior(path))


def fit_prior(
    sources: StrPath | Iterable[StrPath],
    *,
    start: Prior | None = None,
    effort: float = 1.0,
    seed: int = 0,
    progress: Progress | None = None,
    **options: Unpack[ReadOptions],
) -> Prior:
    """Fits a prior to files and folders of clean humanoid motion. At an `effort` of 1 it takes minutes.

    With few clips, go on from `start=load_prior()`.
    """
    first = None if start is None else need(start, Prior, "start")._handle
    keywords = {"read": read_keywords(options), "start": first, "progress": progress}
    handle, notes = _native.fit_prior(paths_in(sources), {"effort": effort, "seed": seed}, keywords)
    return made(Prior, _handle=handle, _notes=announce(notes))
