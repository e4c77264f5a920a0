"""Whether a command of the manual made what it names, and whether each file holds what its extension says."""

import json
import re
import sqlite3
import subprocess
import tomllib
from contextlib import closing
from pathlib import Path

OUTPUT = re.compile(
    r" (?:-o|--report|--preview|--summary|--save-calibration|--tracks|--features|--raw|--csv) \"?([^\"\s]+)"
)
MOTION = {".bvh", ".glb", ".gltf", ".vrm", ".vrma", ".fbx"}
SIGNS = {".png": b"IHDR", ".gif": b"NETSCAPE", ".mp4": b"moov", ".html": b"<h1", ".svg": b"<svg", ".mot": b"endheader"}


def snapshot(desk: Path) -> dict[Path, int]:
    """The files, but for hidden stamps, with when each was written."""
    files = (path for path in desk.rglob("*") if path.is_file() and "/." not in f"/{path.relative_to(desk)}")
    return {path: path.stat().st_mtime_ns for path in files}


def holds_its_kind(path: Path, binary: Path) -> bool:
    def asked(verb: str) -> str:
        return subprocess.run([binary, "-q", verb, "--json", path], capture_output=True, text=True, check=True).stdout

    if path.suffix in MOTION:
        return bool(json.loads(asked("info"))["frames"] > 10 and json.loads(asked("check"))[0]["verdict"] != "unusable")
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as study:
            return bool(study.execute("SELECT count(*) FROM stimuli").fetchone()[0] > 1)
    if path.suffix in (".json", ".toml"):
        return bool((json if path.suffix == ".json" else tomllib).loads(path.read_text(encoding="utf-8")))
    contents = path.read_bytes()
    return SIGNS.get(path.suffix, b"," if path.suffix == ".csv" else b"") in contents and len(contents) > 20


def wrong_result(command: str, desk: Path, before: dict[Path, int], binary: Path) -> str | None:
    written = [path for path, time in snapshot(desk).items() if before.get(path) != time]
    for name in OUTPUT.findall(command):
        if not any(str(path.relative_to(desk)).startswith(name.split("{}")[0]) for path in written):
            return f"it did not write {name}"
    try:
        wrong = [path.name for path in written if not holds_its_kind(path, binary)]
    except (ValueError, subprocess.CalledProcessError) as error:
        return f"a result cannot be read: {error}"
    return f"these do not hold what they should: {wrong}" if wrong else None
