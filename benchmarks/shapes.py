"""Instances of many shapes, which nothing was tuned to, for timing."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import neuhh
from neuhh.search.problem import Problem

_SEED = 7001


class Shape(NamedTuple):
    make: Callable[[int], Problem]
    sizes: tuple[int, ...]


def _generated(family: str) -> Callable[[int], Problem]:
    return lambda size: neuhh.generate(family, size, _SEED)


def _points(size: int) -> np.ndarray:
    return np.random.default_rng([_SEED, size]).uniform(0, 10_000, (size, 2)).round()


def _spans(size: int) -> np.ndarray:
    x, y = _points(size).T
    return np.hypot(x[:, None] - x, y[:, None] - y) / 10


def _one_way(size: int) -> np.ndarray:
    return np.rint(_spans(size) * np.random.default_rng(_SEED).uniform(1, 1.3, (size, size)))


def _flows(size: int, per_facility: float) -> np.ndarray:
    rng = np.random.default_rng(_SEED)
    return rng.uniform(1, 100, (size, size)) * (rng.random((size, size)) < per_facility / size)


def _on_the_globe(size: int) -> Problem:
    return neuhh.TSP(latlon=_points(size) / 500 + (35, -5))


def _stops(size: int, per_route: float, tight_fleet: bool = False) -> Problem:
    demands = np.append(0, np.random.default_rng(_SEED).integers(1, 100, size))
    routes = max(round(size / per_route), 2)
    capacity = int(demands.sum() / routes / 0.99) + 1
    fleet = routes if tight_fleet else None
    return neuhh.VRP(
        coords=_points(size + 1),
        demands=demands,
        capacity=capacity,
        vehicles=fleet,
        rounding="nint",
    )


def _tight_windows(size: int) -> Problem:
    opens = np.random.default_rng(_SEED).integers(15_000, 60_000, size)
    windows = np.vstack([(0, 80_000), np.column_stack([opens, opens + 600])])
    return neuhh.VRP(coords=_points(size + 1), time_windows=windows, service_times=300)


_QAP_SIZES, _TSP_SIZES = (12, 100, 1000), (20, 1000, 10_000, 100_000)
_MATRIX_SIZES, _VRP_SIZES = (20, 200, 2000), (10, 200, 2000, 20_000)

SHAPES = {
    "qap-uniform": Shape(_generated("tai-a"), _QAP_SIZES),
    "qap-grid": Shape(_generated("grid"), _QAP_SIZES),
    "qap-sparse": Shape(lambda n: neuhh.QAP(np.rint(_flows(n, 4)), np.rint(_spans(n))), _QAP_SIZES),
    "qap-asymmetric": Shape(
        lambda n: neuhh.QAP(np.rint(_flows(n, n / 2)), _one_way(n)), _QAP_SIZES
    ),
    "qap-real": Shape(lambda n: neuhh.QAP(_flows(n, n / 2), _spans(n)), _QAP_SIZES),
    "tsp-clustered": Shape(_generated("clustered"), _TSP_SIZES),
    "tsp-latlon": Shape(_on_the_globe, _TSP_SIZES),
    "tsp-explicit": Shape(lambda n: neuhh.TSP(matrix=np.rint(10 * _spans(n))), _MATRIX_SIZES),
    "tsp-asymmetric": Shape(lambda n: neuhh.TSP(matrix=_one_way(n)), _MATRIX_SIZES),
    "vrp-short-routes": Shape(lambda n: _stops(n, 8), _VRP_SIZES),
    "vrp-long-routes": Shape(lambda n: _stops(n, 500), _VRP_SIZES),
    "vrp-tight-fleet": Shape(lambda n: _stops(n, 10, tight_fleet=True), _VRP_SIZES),
    "vrp-tight-windows": Shape(_tight_windows, _VRP_SIZES),
}
