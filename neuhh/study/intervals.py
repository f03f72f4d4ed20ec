"""Means with 95% intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

_UPPER_QUANTILE = 0.975


class Estimate(NamedTuple):
    """A mean, and half the width of its 95% interval: None where the data give none."""

    mean: float
    margin: float | None


def mean_of_groups(groups: Sequence[Sequence[float]]) -> Estimate:
    """Return the mean of the groups' means, with a Welch t interval for the noise within them.

    A group of one value has unknown noise, and a few equal values do not show that there is
    none: neither gives an interval.
    """
    mean = float(np.mean([np.mean(group) for group in groups]))
    sizes = np.array([len(group) for group in groups])
    if sizes.min() < 2 or all(math.isclose(min(group), max(group)) for group in groups):
        return Estimate(mean, None)
    variances = np.array([np.var(group, ddof=1) for group in groups]) / sizes
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    quantile = stdtrit(freedom, _UPPER_QUANTILE)
    return Estimate(mean, float(quantile * math.sqrt(variances.sum()) / len(groups)))
