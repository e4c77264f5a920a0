"""Pictures, and how they show in a notebook."""

from __future__ import annotations

import base64
import html
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._base import Progress, Stored, StrPath, made, written
from ._errors import UsageError


class Picture(Stored):
    """A PNG contact sheet, an animated GIF or an MP4."""

    data: bytes
    format: Literal["png", "gif", "mp4"]

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes it under a name that ends in its format."""
        if Path(path).suffix.lower() != f".{self.format}":
            raise UsageError(
                f"{path}: this picture is a {self.format}; end the name so, or change `animated` or `video`"
            )
        self._spare(path, overwrite)
        _native.save_bytes(self.data, path)

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_html_(self) -> str:
        data = base64.b64encode(self.data).decode()
        if self.format == "mp4":
            return f'<video src="data:video/mp4;base64,{data}" controls style="max-width:100%"></video>'
        return f'<img src="data:image/{self.format};base64,{data}" alt="Motion preview" style="max-width:100%">'

    def __repr__(self) -> str:
        return f"<Picture: {self.format}, {len(self.data)} bytes>"


def draw(
    figures: list[dict[str, Any]], format: str, options: dict[str, Any], progress: Progress | None = None
) -> Picture:
    """`figures` are inputs of the engine's steps."""
    others = {str(place): figure for place, figure in enumerate(figures[1:])}
    sound = {"sound": options["sound"]} if options.get("sound") else {}
    step = options | {"do": "preview", "with": list(others), "sound": "sound" if sound else None}
    data = written(f"preview.{format}", lambda path: _native.preview(step, figures[0], others | sound, path, progress))
    return made(Picture, data=data, format=format)


def framed(page: str) -> str:
    """A whole page, kept apart from the notebook's own styles."""
    style = "width:100%;height:40em;border:0"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
