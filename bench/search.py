"""Time the library's search beside faiss's flat index: one thread, the same vectors and queries.

Usage: python bench/search.py LIBRARY_FOLDER QUERY_FOLDER
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import faiss
import numpy as np
from measure import build
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

DIMENSIONS = 42
LEFT_ARM = range(12, 18)
# faiss has no weights, so it gets an index of its own without the arm's columns.
CASES = {
    "uniform": ("all", list(range(DIMENSIONS))),
    "no_arm": ("one arm out", [d for d in range(DIMENSIONS) if d not in LEFT_ARM]),
}
REQUIRED_SPEED_UP = 10
# A flat scan takes as long for any query, so a few time it.
TIMED_QUERIES = 20
PASSES = 3
# Squared distances this close are a tie within the rounding of faiss's float32 matrix product.
TIE = 2e-5


@dataclass(frozen=True)
class Faiss:
    """What faiss did with one case. Times are seconds a query."""

    poses: int
    queries: int
    ties: int
    single: float
    batched: float


def run_ours(binary: Path, clips: Path, takes: Path, out: Path, copies: int) -> dict[str, float]:
    """Run the Rust half, which leaves its vectors and answers in `out`. Return its times in seconds."""
    printed = subprocess.run(
        [binary, clips, takes, out, str(copies)], check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    return {name: float(seconds) for name, seconds in map(str.split, printed.splitlines())}


def read_vectors(path: Path, columns: list[int]) -> Vectors:
    return np.ascontiguousarray(np.fromfile(path, "<f4").reshape(-1, DIMENSIONS)[:, columns])


def time_singly(index: faiss.IndexFlatL2, queries: Vectors) -> float:
    """Mean seconds for one query a call, each query at its fastest of several passes."""

    def seconds(query: Vectors) -> float:
        start = time.thread_time()
        index.search(query[None], 1)
        return time.thread_time() - start

    timed = queries[:: max(1, len(queries) // TIMED_QUERIES)]
    return float(np.min([[seconds(query) for query in timed] for _ in range(PASSES)], axis=0).mean())


def time_batched(index: faiss.IndexFlatL2, queries: Vectors) -> tuple[float, NDArray[np.int64]]:
    """Seconds a query when all come in one call, and the answers."""
    # Left alone, faiss scans a batch of this size query by query, which is slower than its matrix product.
    threshold = faiss.cvar.distance_compute_blas_threshold
    faiss.cvar.distance_compute_blas_threshold = 1
    start = time.thread_time()
    _, frames = index.search(queries, 1)
    seconds = time.thread_time() - start
    faiss.cvar.distance_compute_blas_threshold = threshold
    return seconds / len(queries), frames[:, 0]


def check_answers(library: Vectors, queries: Vectors, ours: NDArray[np.uint32], theirs: NDArray[np.int64]) -> int:
    """Exit unless each answer is faiss's or tied with it. Return the number of such ties."""
    our_costs, their_costs = (
        np.square(library[frames].astype(np.float64) - queries).sum(axis=1) for frames in (ours, theirs)
    )
    if wrong := np.count_nonzero(np.abs(our_costs - their_costs) > TIE):
        sys.exit(f"{wrong} of {len(queries)} answers differ from faiss's")
    return int(np.count_nonzero(ours != theirs))


def time_faiss(case: str, out: Path) -> Faiss:
    """Time faiss on the vectors in `out`, and check our answers against its own."""
    faiss.omp_set_num_threads(1)
    _, columns = CASES[case]
    library, queries = read_vectors(out / "library.f32", columns), read_vectors(out / "queries.f32", columns)
    index = faiss.IndexFlatL2(len(columns))
    index.add(library)
    single = time_singly(index, queries)
    batched, theirs = time_batched(index, queries)
    ties = check_answers(library, queries, np.fromfile(out / f"{case}.u32", "<u4"), theirs)
    return Faiss(len(library), len(queries), ties, single, batched)


def compare(case: str, out: Path, ours: dict[str, float]) -> float:
    """Print one row of the table. Return how many times faster a cold query is than faiss's."""
    (label, _), theirs = CASES[case], time_faiss(case, out)
    cold, streaming, sixteen = (ours[f"{case}_{kind}"] for kind in ("cold", "streaming", "sixteen"))
    cells = [f"{theirs.poses:,}", label, f"{theirs.single * 1e6:,.0f}", f"{theirs.batched * 1e6:,.0f}"]
    cells += [f"{seconds * 1e6:.1f} ({theirs.single / seconds:.0f}×)" for seconds in (cold, streaming)]
    cells += [f"{sixteen * 1e6:.1f}", f"{theirs.queries - theirs.ties:,} of {theirs.queries:,}"]
    print("|", " | ".join(cells), "|", flush=True)
    return theirs.single / cold


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="a folder of BVH files for the library")
    parser.add_argument("takes", type=Path, help="a folder of BVH files of other actors, for the queries")
    arguments = parser.parse_args()
    binary = build(benches=["search"])["search"]

    print(f"Microseconds a query, beside faiss {faiss.__version__}.\n")
    print("| Poses | Weights | faiss | faiss, batched | Cold | Streaming | Cold, 16 nearest | Same frame |")
    print("|--:|---|--:|--:|--:|--:|--:|--:|")
    speed_ups: list[float] = []
    notes = []
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder)
            ours = run_ours(binary, arguments.clips, arguments.takes, out, copies)
            speed_ups += [compare(case, out, ours) for case in CASES]
            megabytes = (out / "library.pwl").stat().st_size / 1e6
            notes.append(f"{megabytes:.0f} MB: indexed in {ours['build']:.2f} s, opened in {ours['open'] * 1e3:.2f} ms")
    print("", *notes, sep="\n")
    if min(speed_ups) < REQUIRED_SPEED_UP:
        sys.exit(f"a cold query is only {min(speed_ups):.1f} times faster than faiss, not {REQUIRED_SPEED_UP}")


if __name__ == "__main__":
    main()
