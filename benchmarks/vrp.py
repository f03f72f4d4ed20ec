"""neuhh beside PyVRP and HGS-CVRP on X instances, and beside PyVRP with time windows.

Name the instances, or give `--windows` for the time-window set.
"""

import tempfile
from pathlib import Path

import hygese
import numpy as np
import pyvrp
from pyvrp.stop import MaxRuntime

from benchmarks.harness import arguments, benchmark
from neuhh.problems.catalogue import catalogue, fetch
from neuhh.problems.vrp.files import format_instance

X_SET = (
    *("X-n101-k25", "X-n200-k36", "X-n303-k21", "X-n401-k29"),
    *("X-n502-k39", "X-n701-k44", "X-n801-k40", "X-n1001-k43"),
)
WINDOW_SET = ("C1_10_1", "C1_10_8", "R1_10_1", "RC1_10_5", "RC2_10_1", "R2_10_1")


def solve_with_pyvrp(problem, seconds, seed):
    """PyVRP reads a VRPLIB file outside its time: the published one, if there is one."""
    with tempfile.TemporaryDirectory() as folder:
        entry = catalogue().get(problem.name)
        if entry and entry.file.endswith(".vrp"):
            path = fetch(entry)
        else:
            path = Path(folder, "instance.vrp")
            path.write_text(format_instance(problem)[1])
        data = pyvrp.read(
            path, {"dimacs": "dimacs", "exact": "exact"}.get(problem.rounding, "round")
        )
    best = pyvrp.solve(data, MaxRuntime(seconds), seed=seed, display=False).best
    return [[stop.idx + 1 for stop in route if stop.is_client()] for route in best.routes()]


def solve_with_hgs(problem, seconds, seed):
    instance = problem.instance
    x, y = instance.distances.coords.T
    data = {
        "x_coordinates": x,
        "y_coordinates": y,
        "distance_matrix": instance.distances.full(),
        "service_times": np.zeros(instance.size),
        "demands": instance.demands,
        "vehicle_capacity": instance.capacity,
        "depot": 0,
    }
    parameters = hygese.AlgorithmParameters(timeLimit=seconds, seed=seed)
    return hygese.Solver(parameters, verbose=False).solve_cvrp(data).routes


if __name__ == "__main__":
    parser = arguments(__doc__, (), seconds=10, seeds=3)
    parser.add_argument("--windows", action="store_true", help="leave out HGS, which has none")
    options = parser.parse_args()
    options.instances = options.instances or (WINDOW_SET if options.windows else X_SET)
    peers = {"PyVRP": solve_with_pyvrp} | ({} if options.windows else {"HGS": solve_with_hgs})
    benchmark(options, peers)
