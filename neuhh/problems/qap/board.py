"""The one assignment being worked on, with a table that prices any swap in O(1)."""

import numpy as np

from neuhh.problems.qap.matrices import Matrices
from neuhh.search.arrays import Integers, Numbers
from neuhh.search.compiling import kernel
from neuhh.search.lanes import LANES, aligned_zeros, load, repeat, store
from neuhh.search.run import Run, spend
from neuhh.search.structs import Struct

_CACHE_BYTES = 2**15, 2**19


class Board(Struct):
    """`placement[i, k]` is what facility i would cost at site k, the others staying put.

    A swap changes it by one outer product for each term. It reaches another solution by swaps,
    so it costs less the nearer that is.
    """

    run: Run
    size: int
    noise: float
    flow: Numbers
    span: Numbers
    linear: Numbers
    both_flows: Numbers
    both_spans: Numbers
    placement: Numbers
    site: Integers  # by facility
    padded_site: Integers  # the same memory, in whole vectors
    facility: Integers  # by site
    # The two factors of the last swap's outer product, by term.
    flow_change: Numbers
    span_change: Numbers
    changed_rows: Integers
    vector_ticks: float  # the cost of updating one vector, which grows as tables outgrow caches
    counted: int = 0  # how many facilities `placement` takes account of so far
    cost: float = 0.0


def new_board(run: Run, matrices: Matrices) -> Board:
    terms, size, width = matrices.flow.shape
    dtype = matrices.flow.dtype
    placement = aligned_zeros((width, width), dtype)
    padded_site = np.arange(width, dtype=np.uint32)
    placement[:size] = matrices.linear
    outgrown = sum(placement.nbytes * 1.5 > cache for cache in _CACHE_BYTES)
    return Board(
        run=run,
        size=size,
        noise=matrices.noise,
        flow=matrices.flow,
        span=matrices.span,
        linear=matrices.linear,
        both_flows=matrices.both_flows,
        both_spans=matrices.both_spans,
        placement=placement,
        site=padded_site[:size],
        padded_site=padded_site,
        facility=np.arange(size, dtype=np.uint32),
        flow_change=aligned_zeros((terms, width), dtype),
        span_change=aligned_zeros((terms, width), dtype),
        changed_rows=np.zeros(size + 1, np.uint32),
        vector_ticks=(0.4, 0.55, 0.7)[outgrown] * dtype.itemsize / 4,
    )


@kernel
def copy_sites(source: Integers, target: Integers) -> None:
    for facility in range(len(source)):
        target[facility] = source[facility]


@kernel
def invert(sites: Integers, facilities: Integers) -> None:
    for facility in range(len(sites)):
        facilities[sites[facility]] = facility


@kernel
def recount(board: Board, sites: Integers) -> float:
    """Return the cost of any assignment. O(n²); leaves the board as it is."""
    total = 0.0
    for facility in range(board.size):
        site, pairs = sites[facility], 0.0
        for term in range(len(board.flow)):
            flows, spans = board.flow[term, facility], board.span[term, site]
            for other in range(facility):  # the terms hold both directions of each pair
                pairs += flows[other] * spans[sites[other]]
        total += pairs + board.linear[facility, site]
    spend(board.run, 0.5 * len(board.flow) * board.size**2)
    return total


@kernel(forceinline=True)
def swap_delta(board: Board, first: int, second: int) -> float:
    """Return the change in cost from swapping two facilities; negative is better. O(1)."""
    one, two = np.uint64(first), np.uint64(second)  # unsigned indices skip a sign check
    here, there, placement = board.site[one], board.site[two], board.placement
    moved = placement[one, there] + placement[two, here]
    # The table counts the pair's own cost twice before the swap, and not at all after it.
    pair = board.both_flows[one, two] * board.both_spans[here, there]
    return moved - placement[one, here] - placement[two, there] + pair


@kernel
def _add_outer_product(board: Board, rows: Numbers, columns: Numbers) -> None:
    placement, changed = board.placement, board.changed_rows
    width, count = placement.shape[1], np.uint64(0)
    for row in range(board.size):
        changed[count] = row
        count += np.uint64(rows[row] != 0)
    done = 0
    while done + 4 * LANES <= width:  # four vectors of the columns stay in registers
        first, second = load(columns, done), load(columns, done + LANES)
        third, fourth = load(columns, done + 2 * LANES), load(columns, done + 3 * LANES)
        for index in range(count):
            factor, at = repeat(rows[changed[index]]), changed[index] * width + done
            store(placement, at, load(placement, at) + factor * first)
            store(placement, at + LANES, load(placement, at + LANES) + factor * second)
            store(placement, at + 2 * LANES, load(placement, at + 2 * LANES) + factor * third)
            store(placement, at + 3 * LANES, load(placement, at + 3 * LANES) + factor * fourth)
        done += 4 * LANES
    for start in range(done, width, LANES):
        first = load(columns, start)
        for index in range(count):
            factor, at = repeat(rows[changed[index]]), changed[index] * width + start
            store(placement, at, load(placement, at) + factor * first)
    spend(board.run, 20 + board.size + board.vector_ticks * count * width / LANES)


@kernel
def swap(board: Board, first: int, second: int) -> None:
    """Swap two facilities, and update the cost and the table. O(n²), vectorised."""
    board.cost += swap_delta(board, first, second)
    here, there, width = board.site[first], board.site[second], board.placement.shape[1]
    for term in range(len(board.flow)):
        flow, span = board.flow[term], board.span[term]
        rows, columns = board.flow_change[term], board.span_change[term]
        for at in range(0, width, LANES):
            store(rows, at, load(flow, first * width + at) - load(flow, second * width + at))
            store(columns, at, load(span, there * width + at) - load(span, here * width + at))
        _add_outer_product(board, rows, columns)
    board.site[first], board.site[second] = there, here
    board.facility[there], board.facility[here] = first, second


@kernel
def move_to(board: Board, sites: Integers) -> bool:
    """Put an assignment on the board. Return False if the run ended before it was there."""
    run = board.run
    if board.counted == 0:
        copy_sites(sites, board.site)
        invert(sites, board.facility)
        board.cost = recount(board, sites)
    while board.counted < board.size and not run.stopped:
        for term in range(len(board.flow)):
            site = board.site[board.counted]
            _add_outer_product(board, board.flow[term, board.counted], board.span[term, site])
        board.counted += 1
    for facility in range(board.size):
        if board.site[facility] != sites[facility] and not run.stopped:
            swap(board, facility, int(np.int64(board.facility[sites[facility]])))
    return not spend(run, board.size)
