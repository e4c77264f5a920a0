"""What the benchmarks share: the release build, and the cost of a process."""

import json
import os
import platform
import resource
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent

Command = Sequence[str | Path]


def build(binaries: Sequence[str] = (), benches: Sequence[str] = ()) -> dict[str, Path]:
    """Build these targets for release, and return each one's executable."""
    # Cargo chooses features by the packages selected, so one selection lets every benchmark share one build.
    command = ["cargo", "build", "--release", "--workspace", "--exclude", "posewright-python"]
    command += [f"--bin={name}" for name in binaries] + [f"--bench={name}" for name in benches]
    command += ["--message-format=json-render-diagnostics"]
    built = subprocess.run(command, cwd=REPOSITORY, check=False, stdout=subprocess.PIPE, text=True)
    if built.returncode:
        sys.exit("the build failed")
    messages = map(json.loads, built.stdout.splitlines())
    return {message["target"]["name"]: Path(message["executable"]) for message in messages if message.get("executable")}


def run_timed(command: Command, folder: Path | None = None) -> float:
    """Run a command in `folder`, and return its processor time in seconds, the system's share included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=folder, check=False, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr.decode(errors='replace')}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def hardware() -> str:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{next(names, platform.machine())} ({os.cpu_count()} cores)"
