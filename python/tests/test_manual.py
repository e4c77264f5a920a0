import re
import shutil
from pathlib import Path

import numpy as np

import posewright

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/reference/python.md").read_text(encoding="utf-8")


def test_the_manuals_examples_run() -> None:
    seen = posewright.track(ROOT / "examples/dance.mp4", model="lite", body_only=True)
    frames = list(zip(seen.times, seen.positions[:, :33], strict=True))
    shutil.copy(ROOT / "examples/dance.mp4", ".")
    names: dict[str, object] = {"tracker": lambda: frames}
    for block in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
        exec(block, names)  # noqa: S102
    for name in ("take.bvh", "dance.glb", "live.glb", "shot.glb", "child.glb", "set.fbx"):
        clip = posewright.load_clip(name)
        assert clip.duration > 1 and np.ptp(clip.positions, axis=0).max() > 0.2, name
    assert abs(posewright.load_clip("live.glb").duration - seen.times[-1]) < 0.2


def test_the_manual_names_all_that_is_public() -> None:
    assert [name for name in posewright.__all__ if not re.search(rf"[`.]{name}\b", MANUAL)] == []
