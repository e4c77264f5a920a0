"""What all the classes share: pickling, paths, and arrays on their way to and from the native module."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import InputError, Note, NoteParts, UsageError, notes_of

StrPath = str | os.PathLike[str]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Unit = Literal["m", "cm", "mm", "in", "ft"] | float
Axis = Literal["x", "y", "z"] | Literal["-x", "-y", "-z"]  # noqa: PYI030 (stubtest takes one Literal for no union)
Progress = Callable[[float], object]
T = TypeVar("T")

STATE_VERSION = 2


class Stored:
    """An immutable object that pickles as a version and its fields, without what it has cached."""

    _notes: tuple[NoteParts, ...] = ()
    _inputs: tuple[Path, ...] = ()
    """The files that it was made from, which saving it does not replace unless told to."""

    def __init__(self) -> None:
        raise TypeError(f"a {type(self).__name__} is made by a function of the package; see its help")

    def _spare(self, path: StrPath, overwrite: bool) -> None:
        _native.spare(path, list(self._inputs), overwrite)

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        cached = {name for name in vars(self) if isinstance(getattr(type(self), name, None), cached_property)}
        return STATE_VERSION, {name: value for name, value in vars(self).items() if name not in cached}

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        if state[0] > STATE_VERSION:
            raise InputError("this was pickled by a later Posewright; upgrade the package")
        vars(self).update(state[1] if state[0] > 1 else from_version_1(state[1]))


def from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept a note's flags as text, and the keywords of reading as the user gave them."""
    fields = fields | {"_notes": tuple(_native.note_of_flags(*pair) for pair in fields.get("_notes", ()))}
    return fields | {"_read": reading(fields["_read"])} if fields.get("_read") else fields


def reading(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of `ReadOptions`, under the engine's names."""
    read = {{"fps": "input_fps", "humanoid_map": "map"}.get(name, name): value for name, value in keywords.items()}
    person, clip = read.get("person"), read.get("clip")
    return read | {"person": None if person is None else [str(person)], "clip": None if clip is None else str(clip)}


class Noted(Stored):
    @property
    def notes(self) -> tuple[Note, ...]:
        """Every guess and warning on the way to this object, oldest first."""
        return notes_of(self._notes)


def made(cls: type[T], **fields: Any) -> T:
    """An instance with these fields, past the constructor that users call."""
    instance = cls.__new__(cls)
    vars(instance).update(fields)
    return instance


def need(value: object, cls: type[T], name: str) -> T:
    if not isinstance(value, cls):
        hint = "; open the file first" if isinstance(value, str | os.PathLike) else ""
        raise TypeError(f"{name} must be a {cls.__name__}, not {type(value).__name__}{hint}")
    return value


def known(keywords: Mapping[str, object], *shapes: type) -> dict[str, Any]:
    """Refuses a keyword that none of these TypedDicts has, as a signature would."""
    names = [name for shape in shapes for name in shape.__annotations__]
    for name in keywords.keys() - names:
        raise TypeError(f"unexpected keyword argument {name!r}; the shared options are {', '.join(names)}")
    return dict(keywords)


def names_in(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else [] if names is None else list(names)


def paths_in(paths: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def numbers(values: ArrayLike, name: str, dtype: type[np.floating[Any]] = np.float32) -> NDArray[Any]:
    """Any real array, or what NumPy can make one of, as floats. Masked entries become NaN."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        with np.errstate(over="ignore"):
            if isinstance(values, np.ma.MaskedArray):
                return np.asarray(np.ma.filled(values.astype(dtype), np.nan))
            return np.asarray(values, dtype=dtype)
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} must be an array of real numbers: {error}") from None


def misshapen(name: str, wanted: str, array: NDArray[Any]) -> UsageError:
    return UsageError(f"{name} must have the shape {wanted}, not {array.shape}")


def shaped(values: ArrayLike, name: str, shape: tuple[int, ...], dtype: type[np.floating[Any]] = np.float32) -> Any:
    array = numbers(values, name, dtype)
    if array.shape != shape:
        raise misshapen(name, str(shape), array)
    return array


def times_of(frames: int, times: ArrayLike | None, fps: float | None) -> Doubles:
    if times is not None and fps is None:
        given: Doubles = shaped(times, "times", (frames,), np.float64)
        if not np.isfinite(given).all() or (np.diff(given) < 0).any():
            raise UsageError("times must be finite, and must not fall")
        return given
    if times is not None or fps is None or not 0 < fps < np.inf:
        raise UsageError("give either times, or an fps above zero")
    return np.arange(frames, dtype=np.float64) * (1 / fps)


def floats(data: bytes, *shape: int) -> Floats:
    """A read-only view."""
    return np.frombuffer(data, np.float32).reshape(shape)


def pack(rotations: Floats, translations: Floats) -> bytes:
    return np.concatenate([rotations, translations], axis=-1).tobytes()


def inputs_in(path: StrPath, options: Mapping[str, Any]) -> tuple[Path, ...]:
    """`path`, and the files that the options of reading it name."""
    named = (options.get(name) for name in ("layout", "skeleton", "humanoid_map"))
    return tuple(Path(file).absolute() for file in (path, *named) if file is not None)


def written(name: str, write: Callable[[Path], object]) -> bytes:
    """The bytes that `write` puts in a file of this name."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, name))
        return Path(folder, name).read_bytes()
