"""The processor time and peak memory of every verb, at the usual size and at ten times it.

RECORDING is a humanoid BVH of ten seconds or more. Exits with 1 if a cost grows faster than its job.
Needs GNU time, and ffmpeg for the video.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from inputs import prepare
from measure import build, hardware, run_timed

SCALE = 10
# Ten times the work may cost this many times as much: a sort's logarithm, and data that outgrows the caches.
MOST_GROWTH = 16
# The same, for the memory of a verb that holds one file or one frame at a time.
MOST_STEADY_GROWTH = 1.5
# A run counts at the fastest of this many, or of as many as start within these seconds.
PASSES = 5
ENOUGH_SECONDS = 1.0
# Servers run until they are stopped, so they have no total. bench/video.py times tracking.
UNTIMED = {"studio", "study serve", "track"}


@dataclass(frozen=True)
class Case:
    arguments: str
    # Whether its memory must not grow with its input.
    steady: bool = False


CASES = [
    Case("info clip.bvh"),
    Case("convert clip.bvh -o out.glb"),
    Case("convert clip.glb -o out.bvh"),
    Case("convert clip.bvh -o out.vrma"),
    Case("convert clip.trc -o out.csv"),
    Case("convert points.csv -o out.bvh"),
    Case("repair points.csv -o out.bvh"),
    Case("repair points.csv -o out.bvh --live"),
    Case("repair points.csv -o out.bvh --library small.pwl --report out.html"),
    Case("repair clip.bvh -o out.bvh"),
    Case("stream points.csv --fast -o out.bvh"),
    Case("retarget clip.bvh --to character.glb -o out.glb"),
    Case("warp clip.bvh --keys keys.toml -o out.bvh"),
    Case("filter clip.bvh --lowpass 6 -o out.bvh"),
    Case("filter clip.bvh --gains 1,1.5,1.5,1 -o out.bvh"),
    Case("spectrum clip.bvh -o out.svg"),
    Case("scale clip.bvh --age 7 -o out.bvh"),
    Case("scale clip.bvh --age 7 --childlike 1 -o out.bvh"),
    Case("blend clip.bvh other.bvh --weights 0.5,0.5 -o out.bvh"),
    Case("transition clip.bvh other.bvh -o out.bvh"),
    Case("loop clip.bvh -o out.bvh"),
    Case("sequence clip.bvh other.bvh -o out.bvh"),
    Case("layer clip.bvh other.bvh --joints UpperBody -o out.bvh"),
    Case("steer clip.bvh --turn 90 -o out.bvh"),
    Case("pack clip.bvh --to character.glb -o out.glb"),
    Case("convert clip.bvh -o out.fbx"),
    Case("check clip.bvh"),
    Case("angles clip.bvh -o out.mot"),
    Case("face clip.bvh --from face.csv -o out.glb"),
    Case("preview clip.bvh -o out.png"),
    Case("preview clip.bvh --height 64 -o out.gif"),
    Case("puppet tracks.csv --rig robot -o out.glb"),
    Case("puppet hand.mp4 --tracks out.csv", steady=True),
    Case("run shot.toml --all"),
    Case("rig clip.glb -o out.toml"),
    Case("laws --factor 0.7", steady=True),
    Case("completions bash", steady=True),
    Case("info clips", steady=True),
    Case("convert clips -o out/{}.glb", steady=True),
    Case("repair clips -o out/{}.bvh", steady=True),
    Case("library build clips -o out.pwl"),
    Case("find query.bvh --library clips.pwl"),
    Case("prior fit clips --from-built-in --effort 0.001 -o out.pwp"),
    Case("study new stimuli -o out.db"),
    Case("study analyze answered.db -o out.html"),
]


def verbs_of(posewright: Path, *group: str) -> list[str]:
    """Every verb that the program's help lists, with those in a group under their full names."""
    text = subprocess.run([posewright, *group, "-h"], check=True, stdout=subprocess.PIPE, text=True).stdout
    listed = text.partition("Commands:\n")[2].partition("\n\n")[0].splitlines()
    names = [line.split()[0] for line in listed if not line.startswith("   ") and line.split()[0] != "help"]
    return [verb for name in names for verb in verbs_of(posewright, *group, name)] or [" ".join(group)]


def cost(posewright: Path, case: Case, folder: Path) -> tuple[float, float]:
    """Seconds and megabytes."""
    # A child of ours would start with this interpreter's peak as its own; one of GNU time starts with next to none.
    command: list[str | Path] = ["time", "--format=%M", "--output=peak", posewright, *case.arguments.split()]
    seconds: list[float] = []
    while len(seconds) < PASSES and sum(seconds) < ENOUGH_SECONDS:
        seconds.append(run_timed(command, folder))
    return min(seconds), int((folder / "peak").read_text()) * 1024 / 1e6


def compare(posewright: Path, case: Case, folders: list[Path]) -> bool:
    """Print one row of the table. Return whether its costs keep in step with its job."""
    (time, memory), (more_time, more_memory) = (cost(posewright, case, folder) for folder in folders)
    cells = [f"`{case.arguments}`", f"{time * 1e3:,.0f}", f"{more_time * 1e3:,.0f}", f"{more_time / time:.1f}"]
    print("|", " | ".join([*cells, f"{memory:.0f}", f"{more_memory:.0f}"]), "|", flush=True)
    most_memory = MOST_STEADY_GROWTH if case.steady else MOST_GROWTH
    return more_time / time <= MOST_GROWTH and more_memory / memory <= most_memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path, metavar="RECORDING")
    parser.add_argument("words", nargs="*", metavar="WORD", help="run only the cases that hold one of these")
    parser.add_argument("--binary", type=Path, help="the program, if it is built already")
    arguments = parser.parse_args()
    if not shutil.which("time"):
        parser.error("GNU time is not on the PATH; install Debian's package `time`")
    posewright = arguments.binary.resolve() if arguments.binary else build(["posewright"])["posewright"]
    cases = [case for case in CASES if not arguments.words or set(arguments.words) & set(case.arguments.split())]
    cases = [case for case in cases if ".mp4" not in case.arguments or shutil.which("ffmpeg")]
    timed = [verb for verb in verbs_of(posewright) if verb not in UNTIMED]
    faults = [f"`{verb}` has no case" for verb in timed if not any(case.arguments.startswith(verb) for case in CASES)]
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(scale)) for scale in (1, SCALE)]
        for folder in folders:
            folder.mkdir()
            prepare(posewright, arguments.recording.resolve(), folder, int(folder.name))
        print(f"On one core of {hardware()}.\n")
        print("| `posewright` | ms | ms at 10× | Growth | MB | MB at 10× |\n|---|--:|--:|--:|--:|--:|")
        faults += [f"`{case.arguments}` grows too fast" for case in cases if not compare(posewright, case, folders)]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
