"""A face from another capture."""

from __future__ import annotations

from collections.abc import Mapping

from ._base import StrPath
from ._motion import Clip, Motion
from ._repair import as_clip


def face(
    motion: Motion, source: StrPath | None = None, *, at: float = 0, morphs: Mapping[str, str] | None = None
) -> Clip:
    """Gives a clip the face in `source`: Live Link Face's .csv, blendshapes as .json, a video or a clip.

    It starts `at` that second. `morphs` gives expressions a character's own names, as in {"jawOpen": "MouthOpen*0.5"}.
    """
    files = {} if source is None else {"face": source}
    step = {"do": "face", "from": None if source is None else "face", "at": at}
    return as_clip(motion)._apply(Clip, step | {"morph": [f"{a}={b}" for a, b in (morphs or {}).items()]}, **files)
