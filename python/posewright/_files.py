"""Reading files, and drawing motion."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._base import Progress, StrPath, inputs_in, made, need
from ._errors import UsageError, announce, from_native
from ._motion import Clip, Motion, Take, files_of
from ._options import ReadOptions, read_keywords
from ._picture import Picture, draw
from ._repair import as_clip
from ._skeleton import Character

if TYPE_CHECKING:
    from typing_extensions import Unpack


def layouts() -> tuple[str, ...]:
    """The names of the built-in sensor layouts."""
    return tuple(_native.layout_names())


def _motion(loaded: dict[str, Any], path: StrPath, options: Mapping[str, object]) -> Take | Clip:
    keywords, source, inputs = read_keywords(options), Path(path).absolute(), inputs_in(path, options)
    notes, read = announce(loaded["notes"], Path(path)), keywords | {"person": loaded["person"] and [loaded["person"]]}
    fields = {"_handle": loaded["motion"], "_notes": notes, "_read": read, "source": source, "_inputs": inputs}
    if not loaded["is_clip"]:
        return made(Take, **fields, layout=loaded["layout"], people=tuple(loaded["people"]), person=loaded["person"])
    handle, is_mapped = loaded["character"], keywords.get("map") is not None
    character = handle and made(Character, _handle=handle, _is_mapped=is_mapped, _inputs=inputs)
    return made(Clip, **fields, _character=character)


def _load(path: StrPath, people: list[str] | None, options: Mapping[str, object]) -> list[Take | Clip]:
    return [_motion(loaded, path, options) for loaded in _native.load(path, people, read_keywords(options))]


def track(
    video: StrPath,
    output: StrPath | None = None,
    *,
    model: Literal["lite", "full", "heavy"] | None = None,
    person: int | None = None,
    body_only: bool = False,
    progress: Progress | None = None,
) -> Take:
    """Tracks a person in a video, as `load` does, and saves what was seen to `output`, a .json file, if one is given.

    Loading that file gives the same take without tracking again. `progress` is told the share that is done.
    """
    options = {"model": model, "person": person, "body_only": body_only}
    return need(_motion(_native.track(video, output, read_keywords(options), progress), video, options), Take, "video")


def load(path: StrPath, **options: Unpack[ReadOptions]) -> Take | Clip:
    """Reads a motion file, in the format that its extension names: points as a `Take`, a skeleton as a `Clip`.

    A video is tracked, and gives a `Take`.
    """
    return _load(path, None, options)[0]


def load_take(path: StrPath, **options: Unpack[ReadOptions]) -> Take:
    """As `load`, but always points: a skeleton gives its joints' world positions."""
    motion = load(path, **options)
    return motion if isinstance(motion, Take) else motion.to_take()


def load_clip(path: StrPath, **options: Unpack[ReadOptions]) -> Clip:
    """As `load`, but always a clip: points are solved, not repaired."""
    return as_clip(load(path, **options))


def load_people(path: StrPath, people: Iterable[str | int] = (), **options: Unpack[ReadOptions]) -> list[Take]:
    """Reads several people of one file, by id or by number from one. By default it is everyone."""
    chosen = [people] if isinstance(people, str) else [str(person) for person in people]
    return [motion if isinstance(motion, Take) else motion.to_take() for motion in _load(path, chosen, options)]


def load_character(path: StrPath, **options: Unpack[ReadOptions]) -> Character:
    """Reads the rigged figure in a glTF, VRM or FBX file, or the bare skeleton of any other clip."""
    loaded = _native.load(path, None, read_keywords(options))[0]
    if not loaded["is_clip"]:
        message = f"{path}: this holds points and no skeleton; give a .glb, .gltf, .vrm, .fbx or .bvh character"
        raise from_native("input", message, Path(path), None)
    handle, is_mapped = loaded["character"] or _native.character_of(loaded["motion"]), options.get("humanoid_map")
    # A character's file need not hold any motion, so what is odd about that is kept but not announced.
    fields = {"_notes": tuple(loaded["notes"]), "_inputs": inputs_in(path, options)}
    return made(Character, _handle=handle, _is_mapped=is_mapped is not None, **fields)


def preview(
    *motions: Motion,
    animated: bool = False,
    video: bool = False,
    sound: StrPath | None = None,
    faults: bool = False,
    labels: Sequence[str] | None = None,
    height: int | None = None,
    frames: int | None = None,
    azimuth: float | None = None,
    elevation: float | None = None,
    start: float | None = None,
    end: float | None = None,
    fps: float | None = None,
    progress: Progress | None = None,
) -> Picture:
    """Draws motions side by side: a PNG of `frames` moments, or at `fps` a GIF if `animated`, or an MP4 if `video`.

    A take's joints are coloured by what repair would make of them. With `faults` so are a clip's, and a `Repaired` is
    shown before and after. `height` is one figure's in pixels, and the camera's angles are in degrees. An MP4 has the
    `sound` of that file, or else of the video that the first motion came from.
    """
    if not motions:
        raise UsageError("give at least one motion")
    figures = [need(motion, Motion, "motion")._given() for motion in motions]
    view = {"height": height, "frames": frames, "azimuth": azimuth, "elevation": elevation, "faults": faults}
    timing = {"start": start, "end": end, "fps": fps, "labels": labels, "sound": sound}
    picture = draw(figures, "mp4" if video else "gif" if animated else "png", view | timing, progress)
    picture._inputs = files_of(motions)
    return picture
