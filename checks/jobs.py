"""Does the main jobs with a release archive or a program, away from the checkout, and checks what they make.

    python checks/jobs.py ARCHIVE|PROGRAM

A Windows program is run under Wine on other systems. The paths have spaces and accents, and on Windows backslashes.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
PATIENCE_SECONDS = 60


class Desk:
    def __init__(self, program: Path, folder: Path) -> None:
        self.is_windows, self.folder = program.suffix == ".exe", folder
        self.program = ["wine", str(program)] if self.is_windows and os.name != "nt" else [str(program)]
        # A newcomer's computer has no ffmpeg.
        self.environment = os.environ | {"WINEDEBUG": "-all", "POSEWRIGHT_FFMPEG": "no-ffmpeg"}

    def words(self, words: tuple[str, ...]) -> list[str]:
        return self.program + [word.replace("/", "\\") if self.is_windows else word for word in words]

    def run(self, *words: str, code: int = 0) -> str:
        done = subprocess.run(
            self.words(words), cwd=self.folder, env=self.environment, capture_output=True, check=False
        )
        assert done.returncode == code, f"{words} exited with {done.returncode}: {done.stderr.decode()}"
        return (done.stderr if code else done.stdout).decode()

    def facts(self, file: str) -> Any:
        return json.loads(self.run("info", "--json", file))

    @contextmanager
    def running(self, *words: str) -> Iterator[Any]:
        """Gives the command's output, and then stops it as Ctrl-C does."""
        group = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        with subprocess.Popen(
            self.words(words), cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, creationflags=group
        ) as process:
            try:
                yield process.stdout
                process.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGINT))
                process.communicate(timeout=PATIENCE_SECONDS)
            finally:
                process.kill()
        assert process.returncode == 0, f"{words} ended with {process.returncode}"


def a_video_to_a_character(desk: Desk) -> None:
    desk.run("scale", "prises été/walk.bvh", "--age", "9", "-o", "mon héros.glb")
    desk.run(
        "repair", "prises été/dance.mp4", "--to", "mon héros.glb", "-o", "ma danse.glb", "--report", "ma danse.html"
    )
    assert desk.facts("ma danse.glb")["seconds"] > 5 and not desk.facts("ma danse.glb")["humanoid_lacks"]
    assert json.loads(desk.run("check", "--json", "ma danse.glb"))[0]["verdict"] != "unusable"


def a_folder_run(desk: Desk) -> None:
    (desk.folder / "prises été/dance.mp4").unlink()
    for _ in range(2):
        desk.run("repair", "prises été", "-o", "très propre/{}.fbx", "--resume", "--summary", "résumé.csv")
    assert (desk.folder / "résumé.csv").read_text(encoding="utf-8").count(",kept,") == 3
    assert desk.facts("très propre/jumping-jacks.fbx")["frames"] > 100


def the_studio(desk: Desk) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with desk.running("studio", "mon projet.toml", "prises été/walk.bvh", "--port", "0", "--no-open") as said:
        address = said.readline().decode().strip()
        assert b"<script" in direct.open(address).read()
        assert len(json.load(direct.open(f"{address}api/v1/session"))["documents"]) == 1
    # A project must open on any system.
    assert "prises été/walk.bvh" in (desk.folder / "mon projet.toml").read_text(encoding="utf-8")


def a_stream(desk: Desk) -> None:
    with desk.running("stream", "prises été/wave.bvh", "--loop", "--json", "-", "-o", "en direct.bvh") as said:
        assert all("rotations" in json.loads(said.readline()) for _ in range(20))
    assert desk.facts("en direct.bvh")["frames"] >= 20 and not list(desk.folder.glob("*.spool"))


def advice_on_ffmpeg(desk: Desk) -> None:
    said = desk.run("stream", "--camera", code=1)
    assert ("winget" if desk.is_windows else "brew" if sys.platform == "darwin" else "apt") in said, said


def main() -> None:
    given, examples = Path(sys.argv[1]).resolve(), EXAMPLES
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "Zoë's work"
        (folder / "prises été").mkdir(parents=True)
        if given.suffix in (".zip", ".gz"):
            shutil.unpack_archive(given, scratch)
            (given,) = Path(scratch).glob("posewright-*/posewright*")
            examples = given.with_name("examples")
            assert "openh264" in given.with_name("LICENCES.txt").read_text(encoding="utf-8")
        for name in ("dance.mp4", "walk.bvh", "wave.bvh", "jumping-jacks.csv"):
            shutil.copy(examples / name, folder / "prises été")
        for job in (a_video_to_a_character, a_folder_run, the_studio, a_stream, advice_on_ffmpeg):
            start = time.monotonic()
            job(Desk(given, folder))
            print(f"{job.__name__.replace('_', ' ')}: done in {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
