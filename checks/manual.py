"""Runs every `posewright` command in the README and the manual, page by page, on stand-in files.

    python checks/manual.py --bin target/release/posewright DATA_FOLDER

Each output that a command names must be written, and each file that it writes must hold what its extension says.
A command that serves or streams must still be running after a moment, and stop cleanly on Ctrl-C. Ports are replaced
by free ones on loopback, and the camera by the example video. It exits with 1 if a command fails.
"""

import argparse
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from manual_files import furnish
from manual_results import snapshot, wrong_result

REPOSITORY = Path(__file__).resolve().parent.parent
RUNS_ON = re.compile(r"posewright (studio|study serve)|--listen|stream .*--loop")
SYNOPSIS = re.compile(r"\[|FILE\|")
# A server that lasts this many seconds has started.
MOMENT = 2.0
PATIENCE = 180.0


def commands(page: Path) -> Iterator[str]:
    """The lines of its code blocks that call the program."""
    fence = None
    for line in page.read_text(encoding="utf-8").replace("\\\n", " ").splitlines():
        if line.startswith("```"):
            fence = line[3:] if fence is None else None
        elif fence == "sh" or (fence is None and line.startswith("    ")):
            command = re.sub(r"^cargo run --release --", "posewright", line.strip()).split("  #")[0].strip()
            if re.search(r"(^|\| )posewright ", command) and not SYNOPSIS.search(command):
                yield command


def adapted(command: str, receiver: int) -> str:
    command = re.sub(r"--send \S+", f"--send {receiver}", re.sub(r"--listen \S+", "--listen 0", command))
    command = command.replace("--camera", "--camera examples/dance.mp4")
    if "posewright studio" in command:
        command += " --port 0 --no-open --recordings recordings"
    if "study serve" in command:
        command += " --port 0"
    if "prior fit" in command:
        command = re.sub(r" --effort \S+", "", command) + " --effort 0.001"
    return command


def failure(command: str, desk: Path, binary: Path) -> str | None:
    folders = [binary.parent, Path(sys.executable).parent, os.environ["PATH"]]
    runs_on = RUNS_ON.search(command) is not None
    with subprocess.Popen(
        ["bash", "-e", "-o", "pipefail", "-c", f"exec {command}" if runs_on else command],
        cwd=desk,
        env=os.environ | {"PATH": os.pathsep.join(map(str, folders)), "HOME": str(desk)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            if runs_on:
                assert process.stdout is not None
                first = process.stdout.readline()
                try:
                    return f"it ended by itself: {first}{process.communicate(timeout=MOMENT)[0]}"
                except subprocess.TimeoutExpired:
                    process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=PATIENCE)[0]
        except subprocess.TimeoutExpired:
            process.kill()
            return "it did not end"
        return f"exit {process.returncode}: {said}" if process.returncode else None


def check(page: Path, furnished: Path, binary: Path) -> list[tuple[str, str | None]]:
    lines = list(commands(page))
    with tempfile.TemporaryDirectory() as scratch, socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        desk = Path(shutil.copytree(furnished, Path(scratch) / "desk")) if lines else furnished
        port = receiver.getsockname()[1]
        results = []
        for line in lines:
            before = snapshot(desk)
            why = failure(adapted(line, port), desk, binary) or wrong_result(line, desk, before, binary)
            results.append((f"{page.name}: {line}", why))
        return results


def broken_links(page: Path) -> Iterator[tuple[str, str]]:
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        if not path.exists():
            yield f"{page.name}: {target}", "there is no such file"
        elif anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            if anchor not in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}:
                yield f"{page.name}: {target}#{anchor}", "there is no such heading"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    binary, pages = args.bin.resolve(), sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")])
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        furnish(Path(scratch), binary, args.data.resolve(), REPOSITORY)
        results = [
            result for page in pool.map(lambda page: check(page, Path(scratch), binary), pages) for result in page
        ]
    failures = [result for result in results if result[1]] + [link for page in pages for link in broken_links(page)]
    for what, why in failures:
        print(f"FAILED {what}\n    {why}")
    print(f"{len(results)} commands on {len(pages)} pages, {len(failures)} failures")
    return 1 if failures or not results else 0


if __name__ == "__main__":
    sys.exit(main())
