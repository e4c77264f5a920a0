import re
from pathlib import Path

import posewright

MANUAL = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")


def test_the_manuals_examples_run() -> None:
    names: dict[str, object] = {"tracker": list}
    for block in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
        exec(block, names)  # noqa: S102
    assert Path("take.bvh").exists()


def test_the_manual_names_all_that_is_public() -> None:
    assert [name for name in posewright.__all__ if not re.search(rf"[`.]{name}\b", MANUAL)] == []
