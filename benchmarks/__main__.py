"""Reruns the tables of docs/results*.md: `python -m benchmarks peers`, or another suite.

Any other option, such as `--log runs.jsonl` or `--seeds 10`, is passed to each benchmark.
"""

import argparse
import subprocess
import sys

_LARGE_TSP = "rl5915 pla7397 rl11849 usa13509 d18512"
_WITH_STATIC = "--methods default,static"
_RIVALS = "static,dmab,frrmab,dqn,random"
_THREE_OF_EACH = {
    "qap": "qap tai80a tai150b sko100a",
    "tsp": "tsp rl5915 usa13509 d18512",
    "cvrp": "vrp X-n303-k21 X-n502-k39 X-n1001-k43",
    "vrptw": "vrp R1_10_1 RC1_10_5 RC2_10_1",
}


def _against_all(name: str) -> str:
    constants = f"benchmarks/constants/{name}-constants.pkl"
    return f"--no-peers --time 2 --methods {name},{constants},{_RIVALS}"


SUITES = {
    "peers": [
        "qap --seeds 2",
        "qap --no-peers --methods qap",
        f"tsp {_WITH_STATIC}",
        "tsp --time 10 --seeds 1 --no-peers",
        "tsp usa13509 d18512 --time 10 --seeds 1 --peers LKH",
        "tsp pla85900 --time 60 --seeds 2 --no-peers --methods tsp,static",
        "vrp --seeds 1",
        f"vrp --no-peers --seeds 6 {_WITH_STATIC}",
        f"vrp --windows --seeds 1 {_WITH_STATIC}",
        f"vrp --windows --no-peers {_WITH_STATIC}",
    ],
    "others": [
        "qap chr25a bur26a esc128 tai256c lipa90a ste36a tai64c --seeds 1",
        "tsp fl1400 fl1577 rl1889 u1817 d2103 fl3795 --time 2 --seeds 1",
        "vrp X-n125-k30 X-n153-k22 X-n247-k50 X-n336-k84 X-n469-k138 X-n573-k30 X-n670-k130 "
        "X-n936-k151 --time 5 --seeds 1",
        "vrp R104 R112 RC101 RC106 R208 R211 RC208 C2_10_4 R1_10_4 RC1_10_1 --windows "
        "--time 5 --seeds 1",
    ],
    "shapes": [
        "qap qap-sparse:300 qap-asymmetric:300 qap-real:300 qap-grid:300 --seeds 1",
        "tsp tsp-clustered:3000 tsp-latlon:1000 tsp-explicit:1000 tsp-asymmetric:500 "
        "--time 2 --seeds 1 --peers LKH",
        "vrp vrp-short-routes:2000 vrp-long-routes:2000 vrp-tight-fleet:1000 "
        "vrp-tight-windows:1000 --windows --time 2 --seeds 1",
    ],
    "learning": [
        f"qap --seeds 5 {_against_all('qap')}",
        f"tsp {_LARGE_TSP} --seeds 8 {_against_all('tsp')}",
        f"vrp --seeds 5 {_against_all('cvrp')}",
        f"vrp --windows --no-peers --time 2 --seeds 5 --methods vrptw,{_RIVALS}",
        *(
            f"{three} --no-peers --time {seconds} --seeds {seeds} --methods {name},static"
            for seconds, seeds in ((0.2, 10), (20, 2))
            for name, three in _THREE_OF_EACH.items()
        ),
    ],
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    options, passed_on = parser.parse_known_args()
    for line in SUITES[options.suite]:
        print(f"`python -m benchmarks.{line}`\n", flush=True)
        subprocess.run(
            [sys.executable, "-m", *f"benchmarks.{line}".split(), *passed_on], check=True
        )
