"""Viewer studies. `posewright study serve` shows one to its participants."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from . import _native
from ._base import Noted, Progress, StrPath, made, names_in
from ._errors import UsageError, announce
from ._options import ReadOptions, read_keywords
from ._picture import framed

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Study(Noted):
    """A study that `new_study` has made."""

    path: Path
    stimuli: tuple[tuple[str, str, str], ...]
    """The actor type, actor and action of each."""

    def __repr__(self) -> str:
        return f"<Study: {len(self.stimuli)} stimuli in {self.path}>"


def new_study(
    source: StrPath,
    path: StrPath,
    *,
    look: Literal["points", "mannequin"] = "points",
    actors: int | None = None,
    actions: Sequence[str] = (),
    allow_unbalanced: bool = False,
    child_type: str | None = None,
    adult_type: str | None = None,
    list_actions: bool = False,
    introduction: str = "",
    seconds: float | None = None,
    azimuth: float | None = None,
    progress: Progress | None = None,
    **options: Unpack[ReadOptions],
) -> Study:
    """Makes a study at `path` from a folder of TYPE/ACTOR_ACTION files, or a manifest, as `study new` does."""
    if (actors is not None and actors < 1) or (seconds is not None and not 0.5 <= seconds <= 120):
        raise UsageError("actors must be at least 1, and seconds must lie from 0.5 to 120")
    if azimuth is not None and not abs(azimuth) <= 360:
        raise UsageError("azimuth must lie from -360 to 360 degrees")
    keywords: dict[str, object] = {
        "read": read_keywords(options),
        "look": look,
        "actors": actors,
        "actions": names_in(actions),
    }
    keywords |= {"allow_unbalanced": allow_unbalanced, "child_type": child_type, "adult_type": adult_type}
    keywords |= {"lists_actions": list_actions, "introduction": introduction, "seconds": seconds, "azimuth": azimuth}
    done = _native.new_study(source, path, keywords | {"progress": progress})
    return made(Study, path=Path(path), stimuli=tuple(done["stimuli"]), _notes=announce(done["notes"], Path(source)))


class StudyAnalysis(Noted):
    """The statistics of a study."""

    findings: tuple[str, ...]
    """One sentence for each."""
    tables: dict[str, str]
    """Each table's CSV text by its file's name, for `pandas.read_csv(io.StringIO(text))`."""
    is_simulated: bool
    """Whether no person gave any of the answers."""
    _page: str

    def save(self, path: StrPath) -> None:
        """Writes one self-contained .html page."""
        if Path(path).suffix.lower() != ".html":
            raise UsageError(f"{path}: end the page's name in .html; the tables are in `tables`")
        _native.save_bytes(self._page.encode(), path)

    def _repr_html_(self) -> str:
        return framed(self._page)

    def __repr__(self) -> str:
        return f"<StudyAnalysis: {len(self.findings)} findings>"


def analyze_study(
    path: StrPath,
    *,
    alpha: float = 0.05,
    keep_at_chance: bool = False,
    keep_unfinished: bool = False,
    exclude: Iterable[int] = (),
    synonyms: StrPath | None = None,
) -> StudyAnalysis:
    """Screens the participants, then summarises and tests their answers, as `study analyze` does."""
    keywords = {"keep_at_chance": keep_at_chance, "keep_unfinished": keep_unfinished, "exclude": list(exclude)}
    done = _native.analyze_study(path, keywords | {"alpha": alpha, "synonyms": synonyms})
    return made(
        StudyAnalysis,
        findings=tuple(done["findings"]),
        tables=dict(done["tables"]),
        is_simulated=done["is_simulated"],
        _page=done["page"],
        _notes=announce(done["notes"], Path(path)),
    )
