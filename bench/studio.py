"""How long the studio takes to answer one move of a drag, on a shot of a minute.

The time is from the page's request to the last byte of the new poses. CHARACTER is a skinned humanoid.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measure import build, hardware

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
ROW = ["walk", "wave", "walk", "jump"] * 5
MOVES = 15

Step = dict[str, Any]


def steps_with(character: str | None, changed: Step) -> list[Step]:
    steps: list[Step] = [{"do": "sequence", "with": ROW}, {"do": "layer", "over": "wave", "joints": ["RightArm"]}]
    steps += [{"do": "retarget", "to": character}] if character else []
    if changed["do"] == "adjust":
        return [*steps, changed]
    return [step | changed if step["do"] == changed["do"] else step for step in steps]


DRAGS: dict[str, Callable[[float], Step]] = {
    "A hand": lambda by: {"do": "adjust", "reach": [{"joint": "LeftHand", "time": 30, "offset": [0, by, 0.1]}]},
    "A foot": lambda by: {"do": "adjust", "reach": [{"joint": "LeftFoot", "time": 30, "offset": [0, by, 0.1]}]},
    "A layer": lambda by: {"do": "layer", "at": 20 + by},
    "A join": lambda by: {"do": "sequence", "join": [{"after": 9, "leave": 3 + by}]},
    "A clip's end": lambda by: {"do": "sequence", "cut": [{"clip": 9, "end": 3 + by}]},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("character", type=Path, metavar="CHARACTER")
    parser.add_argument("--binary", type=Path, help="the program, if it is built already")
    arguments = parser.parse_args()
    posewright = arguments.binary.resolve() if arguments.binary else build(["posewright"])["posewright"]
    files = [*(EXAMPLES / f"{name}.bvh" for name in sorted(set(ROW))), arguments.character.resolve()]
    command: list[str | Path] = [posewright, "-q", "studio", "--no-open", "--port", "0", *files]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            assert server.stdout is not None
            address = server.stdout.readline().strip()

            def ask(route: str, body: object = None) -> bytes:
                with direct.open(
                    f"{address}api/v1/{route}", None if body is None else json.dumps(body).encode()
                ) as reply:
                    return bytes(reply.read())

            for take in json.loads(ask("session"))["documents"]:
                ask(f"takes/{take['id']}/steps", {"revision": take["revision"], "steps": []})
            ask("takes", steps_with(None, {"do": "none"}))
            session = json.loads(ask("session"))
            route = f"takes/{session['documents'][-1]['id']}/result?draft=true"
            print(f"On {hardware()}.\n\n| Dragging | ms on the mannequin | ms on the character |\n|---|--:|--:|")
            for name, drag in DRAGS.items():
                medians = []
                for character in (None, session["characters"][0]["id"]):
                    times = []
                    for move in range(MOVES):
                        began = time.perf_counter()
                        # The two bodies get different moves, so that neither finds the other's steps done.
                        packet = ask(route, steps_with(character, drag((move + 0.5 * bool(character)) / 30)))
                        times.append(time.perf_counter() - began)
                    header = json.loads(packet[4 : 4 + int.from_bytes(packet[:4], "little")])
                    assert not header["failures"] and header["frames"] * header["frameTime"] >= 55, header["failures"]
                    medians.append(f"{1e3 * statistics.median(times):.0f}")
                print("|", " | ".join([name, *medians]), "|", flush=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
