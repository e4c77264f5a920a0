"""Exceptions, warnings and notes."""

from __future__ import annotations

import logging
import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from . import _native

NoteParts = tuple[str, bool, list[tuple[str, str, list[str]]]]

_LOG = logging.getLogger("posewright")


class PosewrightError(Exception):
    """The base of all our errors. Its text names the cause and the remedy."""

    path: Path | None = None
    """The file that it is about."""
    line: int | None = None
    """The line of that file, from one."""


class InputError(PosewrightError):
    """A file or an array does not hold what it should."""


class MissingFileError(InputError, FileNotFoundError):
    """There is no such file."""


class MotionError(PosewrightError):
    """The motion does not suit the operation."""


class NoBodyError(MotionError):
    """The operation needs a human body, and the motion has none."""


class UsageError(PosewrightError, ValueError):
    """An argument cannot be used."""


class OutputError(PosewrightError, OSError):
    """A file could not be written."""


class MotionWarning(UserWarning):
    """Something odd that did not stop the work. It is also among the result's `notes`."""


@dataclass(frozen=True)
class Note:
    """A guess or a warning."""

    text: str
    keywords: tuple[str, ...] = ()
    """The keyword arguments, or a method such as "resample()", that override a guess. A warning has none."""

    @property
    def is_guess(self) -> bool:
        """Whether it is a guess, and not a warning."""
        return bool(self.keywords)

    def __str__(self) -> str:
        ways = " or ".join(name if name.endswith("()") else f"{name}=" for name in self.keywords)
        return f"{self.text} (override with {ways})" if ways else self.text


def from_native(kind: str, message: str, path: Path | None, line: int | None) -> PosewrightError:
    """The exception that the native module raises."""
    kinds = {"input": InputError, "no body": NoBodyError, "usage": UsageError, "output": OutputError}
    is_missing = kind == "input" and path is not None and _is_missing(path)
    error = (MissingFileError if is_missing else kinds.get(kind, MotionError))(message)
    error.path, error.line = path, line
    return error


def _is_missing(path: Path) -> bool:
    try:
        path.stat()
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError)
    return False


def notes_of(parts: Iterable[NoteParts]) -> tuple[Note, ...]:
    return tuple(Note(text, tuple(keywords)) for text, keywords in map(_native.word_note, parts))


def announce(parts: Iterable[NoteParts], source: Path | None = None) -> tuple[NoteParts, ...]:
    """Logs new guesses, and issues new warnings at the caller's own line."""
    parts = tuple(parts)
    for note in notes_of(parts):
        text = f"{source}: {note}" if source else str(note)
        if note.is_guess:
            _LOG.info("%s", text)
            continue
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(text, MotionWarning, stacklevel=level)
    return parts
