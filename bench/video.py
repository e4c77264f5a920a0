"""Time a whole job, from video to GLB, beside MediaPipe's own Python tracker: the same model, videos and run.

The body alone is timed beside its Pose, and with --whole the body, hands and face beside its Holistic.
Needs train/requirements.txt. Exits with 1 if ours takes more processor time, or for the body alone over two thirds of the
time on the clock.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import Command, build, hardware

PASSES = 2
MOST_PROCESSOR, MOST_CLOCK = 1, 2 / 3
# It times itself, so that starting Python and loading the package do not count against it.
PEER = """
import sys, time, cv2, mediapipe
start = time.process_time(), time.perf_counter()
video, solutions, frames = cv2.VideoCapture(sys.argv[1]), mediapipe.solutions, 0
pose = solutions.holistic.Holistic(refine_face_landmarks=True) if sys.argv[2] == "True" else solutions.pose.Pose()
while (frame := video.read()[1]) is not None:
    pose.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
    frames += 1
print(time.process_time() - start[0], time.perf_counter() - start[1], frames)
"""


def run(command: Command) -> tuple[float, float, float, str]:
    """Processor seconds with its children's, seconds on the clock, peak megabytes, and what it printed."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        printed = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed on {command[-1]}")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024, printed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--bin", type=Path, help="the program, if it is built already")
    parser.add_argument("--whole", action="store_true", help="track hands and face too")
    arguments = parser.parse_args()
    program, passed = arguments.bin or build(["posewright"])["posewright"], True
    print(f"On {hardware()}; milliseconds a frame.\n")
    print("| Video | Frames | Its processor | Ours | Its clock | Ours | Its MB | Ours |\n|---|" + "--:|" * 7)
    for video in arguments.videos:
        with tempfile.TemporaryDirectory() as folder:
            job: Command = [
                program,
                "repair",
                "-o",
                Path(folder) / "out.glb",
                *([] if arguments.whole else ["--body-only"]),
                video,
            ]
            passes = [(run([sys.executable, "-c", PEER, video, str(arguments.whole)]), run(job)) for _ in range(PASSES)]
        *theirs, frames = map(min, zip(*(map(float, peer[3].split()) for peer, _ in passes), strict=True))
        ours = min(own[0] for _, own in passes), min(own[1] for _, own in passes)
        times = (f"{1e3 * seconds / frames:.1f}" for pair in zip(theirs, ours, strict=True) for seconds in pair)
        print(f"| {video.name} | {frames:.0f} | {' | '.join(times)} | {passes[0][0][2]:.0f} | {passes[0][1][2]:.0f} |")
        passed &= ours[0] <= MOST_PROCESSOR * theirs[0] and (arguments.whole or ours[1] <= MOST_CLOCK * theirs[1])
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
