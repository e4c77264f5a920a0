"""Repairs every take in a folder on a Dask cluster, and prints how much of each was replaced.

    python dask_repair.py takes/ repaired/ [--library L.pwl] [--scheduler tcp://HOST:8786]

The workers need no shared disk: takes, the library and the results travel as pickles. Only a few takes are under way
at once, so memory does not grow with the folder. A take whose result exists is skipped, so a run can be resumed.
"""

import argparse
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from distributed import Client, LocalCluster, as_completed

import posewright

TAKES_PER_THREAD = 2


def repair_one(motion: posewright.Motion, library: posewright.Library | None) -> posewright.Repaired:
    """Runs on a worker."""
    return posewright.repair(motion, library=library)


def repair_folder(
    client: Client, takes: Path, results: Path, library: posewright.Library | None = None
) -> dict[Path, float | posewright.PosewrightError]:
    """For each file, the share of its joints that was not trusted, or else why it failed."""
    outcomes: dict[Path, float | posewright.PosewrightError] = {}
    shared = library and client.scatter(library, broadcast=True)
    paths: dict[Any, Path] = {}

    def result_of(path: Path) -> Path:
        return results / path.relative_to(takes).with_name(f"{path.name}.bvh")

    def submitted() -> Iterator[Any]:
        for path in sorted(takes.rglob("*")):
            if not path.is_file() or result_of(path).exists():
                continue
            try:
                motion = client.scatter(posewright.load(path), hash=False)
            except posewright.PosewrightError as error:
                outcomes[path] = error
                continue
            future = client.submit(repair_one, motion, shared, pure=False)
            paths[future] = path
            yield future

    waiting = submitted()
    running = as_completed(list(islice(waiting, TAKES_PER_THREAD * max(1, sum(client.nthreads().values())))))
    for future in running:
        path = paths.pop(future)
        try:
            repaired = future.result()
            result_of(path).parent.mkdir(parents=True, exist_ok=True)
            repaired.save(result_of(path))
            outcomes[path] = 1 - repaired.report.shares["trusted"]
        except posewright.PosewrightError as error:
            outcomes[path] = error
        running.update(list(islice(waiting, 1)))
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description="Repair a folder of takes on a Dask cluster")
    parser.add_argument("takes", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--library", type=posewright.load_library)
    parser.add_argument("--scheduler", help="a cluster's address [default: one on this machine]")
    parser.add_argument("--workers", type=int, default=2, help="for the cluster on this machine")
    arguments = parser.parse_args()

    def run(cluster: object) -> dict[Path, float | posewright.PosewrightError]:
        with Client(cluster) as client:
            return repair_folder(client, arguments.takes, arguments.results, arguments.library)

    if arguments.scheduler:
        outcomes = run(arguments.scheduler)
    else:
        local: dict[str, Any] = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
        # The scheduler serves health checks even with no dashboard, on port 8787 unless it is told otherwise.
        quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        with LocalCluster(n_workers=arguments.workers, scheduler_kwargs=quiet, **local) as cluster:
            outcomes = run(cluster)
    for path, outcome in sorted(outcomes.items()):
        print(
            f"{path.name}: {outcome:.1%} replaced" if isinstance(outcome, float) else f"{path.name}: failed: {outcome}"
        )
    return int(any(not isinstance(outcome, float) for outcome in outcomes.values()))


if __name__ == "__main__":
    sys.exit(main())
