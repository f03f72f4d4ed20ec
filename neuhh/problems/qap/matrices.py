"""Rewrites an instance's two matrices in the form and number type that the kernels want."""

from dataclasses import dataclass

import numpy as np

from neuhh.search.arrays import Numbers
from neuhh.search.lanes import aligned_zeros, padded

# A forbidden swap's delta carries a penalty of twice the bound, and must still fit.
_INT32_DELTA_LIMIT = (2**31 - 1) // 3 - 2


@dataclass(frozen=True)
class Matrices:
    """Facility i at site k costs `linear[i, k]` plus, over terms t and facilities j,
    `flow[t, i, j] * span[t, k, site of j]`. Diagonals are zero and rows are padded.

    There is one term if either matrix is symmetric, else two.
    """

    flow: Numbers
    span: Numbers
    linear: Numbers
    both_flows: Numbers  # the matrix plus its transpose
    both_spans: Numbers
    delta_bound: float  # no swap changes the cost by more
    noise: float  # a smaller change may be rounding error
    exchanged: bool  # the kernels' permutation is the inverse of the user's


def unevenness(matrix: Numbers) -> float:
    """Return 0 for equal entries, and towards 1 as a few entries hold all the weight."""
    sizes = np.abs(matrix, dtype=np.float64)
    if not sizes.any():
        return 0.0
    sizes /= sizes.max()
    return float(1 - sizes.mean() ** 2 / np.square(sizes).mean())


def _largest_rows(matrix: Numbers) -> Numbers:
    """Return a sorted row that dominates every row, for the rearrangement inequality."""
    return np.sort(np.abs(matrix), axis=-1).max(axis=-2)


def _for_kernels(matrix: Numbers, dtype: type) -> Numbers:
    size = matrix.shape[-1]
    copy = aligned_zeros((*matrix.shape[:-1], padded(size)), dtype)
    copy[..., :size] = matrix
    return copy


def kernel_matrices(first: Numbers, second: Numbers, may_exchange: bool) -> Matrices:
    """Return int32 matrices where no entry or delta can overflow, else float64 ones.

    With `may_exchange` the more uneven matrix becomes the flows: kernels skip its zeros, and
    take the other for distances between sites.
    """
    whole = first.dtype.kind == second.dtype.kind == "i"
    exchanged = may_exchange and unevenness(second) > unevenness(first)
    flows, spans = (m.astype(np.float64) for m in (first, second)[:: -1 if exchanged else 1])
    linear = np.outer(flows.diagonal(), spans.diagonal())
    np.fill_diagonal(flows, 0)
    np.fill_diagonal(spans, 0)
    both_flows, both_spans = flows + flows.T, spans + spans.T
    if np.array_equal(flows, flows.T):
        flow, span = flows[None], both_spans[None]
    elif np.array_equal(spans, spans.T):
        flow, span = both_flows[None], spans[None]
    else:
        flow, span = np.stack([flows, flows.T]), np.stack([spans, spans.T])

    largest_flows, largest_spans = _largest_rows(flow), _largest_rows(span)
    placement_bound = float((largest_flows * largest_spans).sum() + np.abs(linear).max())
    signed = min(flow.min(), span.min(), linear.min()) < 0
    delta_bound = (4 if signed else 2) * placement_bound
    largest_entry = max(largest_flows.max(), largest_spans.max())
    fits = whole and max(delta_bound, 2 * largest_entry) <= _INT32_DELTA_LIMIT
    exact = whole and 4 * delta_bound < 2**53
    dtype = np.int32 if fits else np.float64
    return Matrices(
        flow=_for_kernels(flow, dtype),
        span=_for_kernels(span, dtype),
        linear=_for_kernels(linear, dtype),
        both_flows=_for_kernels(both_flows, dtype),
        both_spans=_for_kernels(both_spans, dtype),
        delta_bound=delta_bound,
        noise=0.0 if exact else delta_bound * 1e-14,
        exchanged=exchanged,
    )
