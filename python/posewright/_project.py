"""Work that is saved as a project."""

from __future__ import annotations

from pathlib import Path

from . import _native
from ._base import Progress, Stored, StrPath, made
from ._errors import announce
from ._motion import Clip, Take
from ._repair import Repaired
from ._skeleton import Character


class Project(Stored):
    """A file of sources, steps and outputs. `load_project` opens one. Each call reads the file as it then is."""

    path: Path

    @property
    def sources(self) -> tuple[str, ...]:
        """The names of its sources."""
        return tuple(_native.project_facts(self.path)["sources"])

    @property
    def clips(self) -> tuple[str, ...]:
        """The names of its clips."""
        return tuple(_native.project_facts(self.path)["clips"])

    @property
    def outputs(self) -> tuple[Path, ...]:
        """The files that it writes."""
        return tuple(self.path.parent / file for file in _native.project_facts(self.path)["outputs"])

    def run(self, *, all: bool = False, progress: Progress | None = None) -> list[Path]:
        """Writes the outputs that are out of date, or `all` of them, and gives the files that it wrote."""
        files, notes = _native.run_project(self.path, all, progress)
        announce(notes, self.path)
        return files

    def motion(self, name: str, *, progress: Progress | None = None) -> Take | Clip:
        """Makes the clip, or reads the source, that has this name. Nothing is written."""
        done = _native.project_motion(self.path, name, progress)
        fields = {"_handle": done["handle"], "_notes": announce(done["notes"], self.path), "source": done["source"]}
        fields["_inputs"] = tuple(done["inputs"])
        if done["is_take"]:
            return made(Take, **fields)
        character = done["character"] and made(Character, _handle=done["character"])
        return made(Repaired if done["is_repaired"] else Clip, _character=character, **fields)

    def __repr__(self) -> str:
        return f"<Project: {self.path.name}>"


def load_project(path: StrPath) -> Project:
    """Opens a project's .toml file."""
    _native.project_facts(path)
    return made(Project, path=Path(path).absolute())
