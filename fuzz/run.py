"""Builds the fuzz targets, seeds them, and runs each in turn. Exits with 1 if any fails."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from seed import MOST_BYTES, ROOT, seed

FUZZ = ROOT / "fuzz"
# Sanitizers need a nightly compiler. The dev profile keeps debug assertions and overflow checks.
BUILD = ["cargo", "fuzz", "build", "--dev", "--sanitizer", "none", "--debug-assertions", "--codegen-units", "16"]
LIMITS = [f"-max_len={MOST_BYTES}", "-rss_limit_mb=2048", "-malloc_limit_mb=2048", "-timeout=20"]
MOST_FAILURES = 8


def fuzz(target: str, seconds: int) -> tuple[int, int]:
    """Starts again after a failure, to find the next. Gives the executions and the failures."""
    binary = max((FUZZ / "target").glob(f"*/debug/{target}"), key=lambda path: path.stat().st_mtime)
    artifacts = FUZZ / "artifacts" / target
    artifacts.mkdir(parents=True, exist_ok=True)
    end, executions, failures = time.monotonic() + seconds, 0, 0
    while (left := int(end - time.monotonic())) > 0 and failures < MOST_FAILURES:
        flags = [*LIMITS, f"-max_total_time={left}", f"-artifact_prefix={artifacts}/", "-print_final_stats=1"]
        with tempfile.TemporaryDirectory() as scratch:
            done = subprocess.run(
                ["nice", "-n", "15", binary, *flags, FUZZ / "corpus" / target],
                env={**os.environ, "TMPDIR": scratch, "RAYON_NUM_THREADS": "1", "RUST_BACKTRACE": "0"},
                capture_output=True,
                check=False,
            )
        log = done.stderr.decode(errors="replace")
        executions += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", log)))
        if done.returncode != 0:
            failures += 1
            causes = re.findall(r"panicked at .*\n.*|ERROR: .*|written to .*", log) or [log[-400:]]
            print(target, *causes, sep="\n  ", file=sys.stderr, flush=True)
    return executions, failures


def main() -> int:
    everything = sorted(path.stem for path in (FUZZ / "fuzz_targets").glob("*.rs"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(everything)}; all by default")
    parser.add_argument("--seconds", type=int, default=120, help="for each target")
    parser.add_argument("--data", type=Path, help="a folder of motion files, whose beginnings become seeds too")
    parser.add_argument("--bin", type=Path, default=ROOT / "target/debug/posewright", help="writes some of the seeds")
    parser.add_argument("--no-build", action="store_true", help="run the targets as they were last built")
    args = parser.parse_args()
    if unknown := set(args.targets) - set(everything):
        parser.error(f"there is no target {', '.join(sorted(unknown))}")
    if not args.no_build:
        subprocess.run(BUILD, cwd=ROOT, env={**os.environ, "POSEWRIGHT_NO_PAGE": "1"}, check=True)
    seed(FUZZ / "corpus", args.bin.resolve(), args.data)
    has_failed = False
    print(f"{'target':14}{'seconds':>8}{'CPU':>6}{'executions':>12}{'failures':>10}")
    for target in args.targets or everything:
        start, cpu = time.monotonic(), sum(os.times()[2:4])
        executions, failures = fuzz(target, args.seconds)
        seconds, cpu = time.monotonic() - start, sum(os.times()[2:4]) - cpu
        print(f"{target:14}{seconds:8.0f}{cpu:6.0f}{executions:12}{failures:10}", flush=True)
        has_failed |= failures > 0
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
