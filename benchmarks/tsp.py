"""TSP beside LKH (through elkai) and fast-tsp. Run `python -m benchmarks.tsp`."""

import fast_tsp
from elkai import _elkai

from benchmarks.harness import arguments, benchmark
from neuhh.problems.tsp.files import format_instance
from neuhh.problems.tsp.model import TSP

INSTANCES = ("pr299", "pr439", "rat575", "u724", "rat783", "pcb1173", "d1291", "u2152")


def _whole_matrix(problem: TSP, largest: int) -> list[list[int]]:
    """Return the distances, scaled and rounded if they are not whole or would pass `largest`."""
    matrix = problem.distances.full()
    fits = problem.distances.whole_scale == 1 and matrix.max() <= largest
    return (matrix if fits else (matrix * largest / matrix.max()).round()).astype(int).tolist()


def _tsplib_text(problem: TSP) -> str:
    if problem.distances.metric not in ("EXPLICIT", "GREAT_CIRCLE"):
        return format_instance(problem)[1]
    rows = "\n".join(" ".join(map(str, row)) for row in _whole_matrix(problem, 10**6))
    return (
        f"TYPE: {'TSP' if problem.distances.symmetric else 'ATSP'}\nDIMENSION: {problem.size}\n"
        f"EDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\n"
        f"EDGE_WEIGHT_SECTION\n{rows}\n"
    )


def lkh(problem: TSP, seconds: float, seed: int) -> list[int]:
    """LKH 3 with POPMUSIC candidates. Its limit leaves out preprocessing, so it may run over."""
    candidates = "POPMUSIC" if problem.distances.symmetric else "ALPHA"  # it has no one-way form
    parameters = (
        f"PROBLEM_FILE = :stdin:\nCANDIDATE_SET_TYPE = {candidates}\nINITIAL_PERIOD = 100\n"
        f"RUNS = 1\nTIME_LIMIT = {seconds}\nSEED = {seed}\n"
    )
    return [city - 1 for city in _elkai.solve_problem(parameters, _tsplib_text(problem))]


def fast(problem: TSP, seconds: float, seed: int) -> list[int]:
    """fast-tsp, which takes no seed, and only a full 16-bit matrix, built outside its limit."""
    return fast_tsp.find_tour(_whole_matrix(problem, 2**16 - 1), seconds)


if __name__ == "__main__":
    peers = {"LKH": lkh, "fast-tsp": fast}
    parser = arguments(__doc__, INSTANCES, seconds=1.0, seeds=3)
    parser.add_argument("--peers", nargs="+", choices=peers, default=list(peers))
    options = parser.parse_args()
    benchmark(options, {name: peers[name] for name in options.peers})
