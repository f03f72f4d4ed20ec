"""Times a pass of the loop under each selector, on a problem whose operators do nothing."""

import numpy as np

from neuhh.policies.selectors import SELECTORS
from tests.selectors.scripted import Scripted

STEPS = 100_000

if __name__ == "__main__":
    for arms in 4, 9, 20:
        rng = np.random.default_rng(0)
        problem = Scripted(rng.random((STEPS, arms)) * (rng.random((STEPS, arms)) < 0.2), ticks=0)
        for name, selector in SELECTORS.items():
            problem.play(selector())
            taken, charged = problem.result.seconds * 1e6 / STEPS, problem.result.effort / STEPS
            print(f"{arms:2} arms  {name:6}  takes {taken:.2f} µs, charged {charged:.2f}")
