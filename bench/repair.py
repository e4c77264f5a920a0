"""Time repair on one core, beside one query of faiss's flat index on a library of the same size.

Usage: python bench/repair.py LIBRARY_FOLDER TAKES_FOLDER
"""

import argparse
import subprocess
from pathlib import Path

import faiss
import numpy as np
from measure import REPOSITORY
from search import DIMENSIONS, time_singly


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="a folder of BVH files for the library")
    parser.add_argument("takes", type=Path, help="a folder of BVH files of other actors, to corrupt and repair")
    arguments = parser.parse_args()
    command = ["cargo", "bench", "--quiet", "-p", "posewright", "--bench", "repair", "--"]
    command += [str(arguments.clips.resolve()), str(arguments.takes.resolve())]
    printed = subprocess.run(command, cwd=REPOSITORY, check=True, stdout=subprocess.PIPE, text=True).stdout
    ours = {name: float(value) for name, value in map(str.split, printed.splitlines())}

    # A flat scan takes as long whatever the vectors hold.
    vectors = np.random.default_rng(0).normal(size=(int(ours["poses"]), DIMENSIONS)).astype(np.float32)
    faiss.omp_set_num_threads(1)
    index = faiss.IndexFlatL2(DIMENSIONS)
    index.add(vectors)
    query = time_singly(index, vectors[:20])
    print(f"One faiss query on {len(vectors):,} poses: {query * 1e6:,.0f} µs.\n")

    print("| Library | Live step, mean | 99th percentile | Allocations in an hour | Offline, 1 minute | 10 minutes |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, label in (("plain", "None"), ("library", f"{len(vectors):,} poses")):
        cells = [label]
        cells += [f"{ours[f'{name}_{kind}'] * 1e6:.0f} µs" for kind in ("mean", "p99")]
        cells += [f"{ours[f'{name}_allocations']:.0f}"]
        for minutes in (1, 10):
            seconds, megabytes = ours[f"{name}_offline_{minutes}"], ours[f"{name}_bytes_{minutes}"] / 1e6
            cells += [f"{seconds:.2f} s ({minutes * 60 / seconds:.0f}× real time), {megabytes:.0f} MB"]
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
