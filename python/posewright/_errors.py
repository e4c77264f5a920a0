"""Exceptions, warnings and notes."""

from __future__ import annotations

import logging
import re
import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

NotePair = tuple[str, str | None]

_LOG = logging.getLogger("posewright")
# The engine words its remedies for the command line. Most flags are keywords of the same name.
_KEYWORDS = {
    "--input-fps": "fps",
    "--fps": "resample()",
    "--map": "humanoid_map",
    "--to-map": "humanoid_map",
    "--sources": "folders",
    "--own-form": "save_in_own_form()",
}
# A whole command in backticks is matched so that it is left alone.
_FLAG = re.compile(r"`[^`]*`|(?<![^\s(])--[a-z]+(?:-[a-z]+)*(?![\w./-]\w)")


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


def _keyword(flag: str) -> str:
    return _KEYWORDS.get(flag, flag[2:].replace("-", "_"))


def _reworded(text: str) -> str:
    return _FLAG.sub(lambda flag: flag[0] if flag[0].startswith("`") else f"`{_keyword(flag[0])}`", text)


def from_native(kind: str, message: str, path: Path | None, line: int | None) -> PosewrightError:
    """The exception that the native module raises."""
    kinds = {"input": InputError, "no body": NoBodyError, "usage": UsageError, "output": OutputError}
    is_missing = kind == "input" and path is not None and _is_missing(path)
    error = (MissingFileError if is_missing else kinds.get(kind, MotionError))(_reworded(message))
    error.path, error.line = path, line
    return error


def _is_missing(path: Path) -> bool:
    try:
        path.stat()
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError)
    return False


def notes_of(pairs: Iterable[NotePair]) -> tuple[Note, ...]:
    return tuple(Note(_reworded(text), tuple(map(_keyword, _FLAG.findall(flags or "")))) for text, flags in pairs)


def announce(pairs: Iterable[NotePair], source: Path | None = None) -> tuple[NotePair, ...]:
    """Logs new guesses, and issues new warnings at the caller's own line."""
    pairs = tuple(pairs)
    for note in notes_of(pairs):
        text = f"{source}: {note}" if source else str(note)
        if note.is_guess:
            _LOG.info("%s", text)
            continue
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(text, MotionWarning, stacklevel=level)
    return pairs
