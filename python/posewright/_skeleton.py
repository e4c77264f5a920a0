"""Skeletons and characters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._base import Floats, Noted, Stored, floats, made, pack, shaped
from ._errors import UsageError
from ._picture import Picture, draw


class Skeleton(Stored):
    """A tree of joints, parents first, in metres with Y up."""

    _handle: _native.Handle

    def __init__(
        self,
        names: Sequence[str],
        parents: ArrayLike,
        offsets: ArrayLike,
        *,
        rest_rotations: ArrayLike | None = None,
        ends: ArrayLike | None = None,
        humanoid: Mapping[str, str] | None = None,
    ) -> None:
        """A root's parent is -1. `offsets` (joints, 3) and `rest_rotations` (joints, 4) are local to the parents.

        `ends` marks the joints that only end a bone. `humanoid` maps bones, such as "LeftHand", to joints' names;
        without it they are recognised.
        """
        count = len(names)
        above = shaped(parents, "parents", (count,), np.float64)
        if not (
            np.isfinite(above).all() and (above == above.round()).all() and ((-1 <= above) & (above < count)).all()
        ):
            raise UsageError("parents must be indices of joints, with -1 for a root")
        is_end = np.zeros(count) if ends is None else shaped(ends, "ends", (count,))
        turns = np.tile([0, 0, 0, 1], (count, 1)) if rest_rotations is None else rest_rotations
        rest = pack(shaped(turns, "rest_rotations", (count, 4)), shaped(offsets, "offsets", (count, 3)))
        joints = [(name, None if up < 0 else int(up), bool(end)) for name, up, end in zip(names, above, is_end)]
        self._handle = _native.make_skeleton(joints, rest, None if humanoid is None else list(humanoid.items()))

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return _native.skeleton_facts(self._handle)

    @property
    def names(self) -> tuple[str, ...]:
        """Each joint's name."""
        return tuple(joint[0] for joint in self._facts["joints"])

    @property
    def parents(self) -> NDArray[np.intp]:
        """Each joint's parent, or -1."""
        return np.array([-1 if joint[1] is None else joint[1] for joint in self._facts["joints"]], np.intp)

    @property
    def ends(self) -> NDArray[np.bool_]:
        """Which joints only end a bone, as a BVH's End Site does."""
        return np.array([joint[2] for joint in self._facts["joints"]], np.bool_)

    @property
    def offsets(self) -> Floats:
        """(joints, 3): the translations at rest, local to the parents."""
        return floats(self._facts["rest"], -1, 7)[:, 4:]

    @property
    def rest_rotations(self) -> Floats:
        """(joints, 4): quaternions as x, y, z, w, local to the parents."""
        return floats(self._facts["rest"], -1, 7)[:, :4]

    @property
    def rest_positions(self) -> Floats:
        """(joints, 3), in the world."""
        return floats(self._facts["world"], -1, 7)[:, 4:]

    @property
    def humanoid(self) -> dict[str, str]:
        """The name of the joint at each humanoid bone that it has."""
        return {bone: self._facts["joints"][joint][0] for bone, joint in self._facts["humanoid"]}

    @property
    def is_humanoid(self) -> bool:
        """Whether it has hips and four whole limbs."""
        return bool(self._facts["is_humanoid"])

    @property
    def humanoid_map_text(self) -> str:
        """`humanoid` as TOML, to be corrected, saved and given as `humanoid_map=`."""
        return str(self._facts["map_text"])

    @cached_property
    def _indices(self) -> dict[str, int]:
        return dict(self._facts["humanoid"]) | {name: at for at, name in reversed(list(enumerate(self.names)))}

    def index(self, name: str) -> int:
        """The joint with this name, or else at this humanoid bone."""
        if name not in self._indices:
            raise UsageError(f"no joint is called {name!r}; the joints are {', '.join(self.names)}")
        return self._indices[name]

    def __len__(self) -> int:
        return len(self._facts["joints"])

    def __repr__(self) -> str:
        return f"<Skeleton: {len(self)} joints{', humanoid' if self.is_humanoid else ''}>"


class Character(Noted):
    """A skeleton with a skin, which motion can be put on. `load_character` reads one."""

    _handle: _native.Handle
    _is_mapped: bool = False

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return _native.character_facts(self._handle)

    @cached_property
    def skeleton(self) -> Skeleton:
        """Its rest pose."""
        return made(Skeleton, _handle=self._facts["skeleton"])

    @property
    def clip_names(self) -> tuple[str, ...]:
        """The clips in its file."""
        return tuple(self._facts["clip_names"])

    @property
    def morph_names(self) -> tuple[str, ...]:
        """Its VRM expressions, then its morph targets."""
        return tuple(self._facts["morph_names"])

    @property
    def has_skin(self) -> bool:
        """Whether it has any surface."""
        return not self._facts["is_bare"]

    @property
    def is_vrm(self) -> bool:
        """Whether it is a VRM avatar."""
        return bool(self._facts["is_vrm"])

    @cached_property
    def height(self) -> float | None:
        """A humanoid's metres from the soles to the crown."""
        return _native.standing_height(self._handle)

    def preview(self) -> Picture:
        """A picture of it at rest."""
        figure = {"handle": _native.rest_clip(self._handle), "character": self._handle}
        return draw([figure], "png", {"frames": 1, "labels": [""]})

    def _repr_png_(self) -> bytes:
        return self.preview().data

    def __repr__(self) -> str:
        return f"<Character: {len(self.skeleton)} joints, {'skinned' if self.has_skin else 'bare'}>"
