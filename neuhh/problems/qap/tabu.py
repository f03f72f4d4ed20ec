"""Tabu search over the whole swap neighbourhood."""

from typing import Any

import numpy as np

from neuhh.problems.qap.board import Board, copy_sites, swap
from neuhh.search.arrays import Integers, Numbers
from neuhh.search.compiling import kernel
from neuhh.search.lanes import (
    LANES,
    aligned_zeros,
    gather,
    least,
    load,
    load_column,
    repeat,
    smaller,
    splice,
    store,
)
from neuhh.search.randomness import below
from neuhh.search.run import spend
from neuhh.search.structs import Struct


class Tabu(Struct):
    """The delta of every swap (i, j), i < j, at `delta[column[j] + LANES * i]`.

    Columns come in blocks of one vector, so a pass over the triangle runs straight through
    memory. A forbidden swap carries a penalty, which spares the pass a second table.
    """

    board: Board
    delta: Numbers
    column: Integers
    penalty: Numbers  # one number, of the table's type
    ceiling: Numbers  # above every delta, with or without the penalty
    span_change: Numbers  # the board's, by facility instead of site
    placed: Numbers  # what each facility costs where it is
    fresh: Numbers
    column_least: Numbers
    forbidden: Integers  # rows of (first, second, last forbidden step)
    best: Integers  # the assignment that the last burst ended on
    pass_ticks: float
    forbidden_count: int = 0


def new_tabu(board: Board, delta_bound: float) -> Tabu:
    terms, width = board.flow_change.shape
    dtype = board.placement.dtype
    block, lane = np.divmod(np.arange(width + 1), LANES)
    column = LANES * LANES * block * (block + 1) // 2 + lane
    margin = 1 if dtype.kind == "i" else delta_bound or 1
    return Tabu(
        board=board,
        delta=aligned_zeros((column[-1],), dtype),
        column=column.astype(np.uint32),
        penalty=np.array([2 * delta_bound + margin], dtype),
        ceiling=np.array([3 * delta_bound + 2 * margin], dtype),
        span_change=aligned_zeros((terms, width), dtype),
        placed=aligned_zeros((width,), dtype),
        fresh=aligned_zeros((width,), dtype),
        column_least=aligned_zeros((width,), dtype),
        forbidden=np.zeros((2 * board.size + 4, 3), np.uint32),
        best=np.zeros(board.size, np.uint32),
        pass_ticks=130 + 3.5 * board.size + 1.3 * terms * board.vector_ticks * column[-1] / LANES,
    )


@kernel(forceinline=True)
def _product(flows: Numbers, spans: Numbers, one: np.uint64, at: int) -> Any:
    return (repeat(flows[one]) - load(flows, at)) * (repeat(spans[one]) - load(spans, at))


@kernel
def _update_deltas(tabu: Tabu, flows: Numbers, spans: Numbers) -> float:
    """Take `(flows[i] - flows[j]) * (spans[i] - spans[j])` off each delta; return the least."""
    delta, size, ceiling = tabu.delta, tabu.board.size, repeat(tabu.ceiling[0])
    overall, at = ceiling, 0
    for start in range(0, size, LANES):
        block_flows, block_spans, lowest = load(flows, start), load(spans, start), ceiling
        for row in range(np.uint64(start)):
            change = (repeat(flows[row]) - block_flows) * (repeat(spans[row]) - block_spans)
            updated = load(delta, at) - change
            store(delta, at, updated)
            lowest = smaller(lowest, updated)
            at += LANES
        for lane in range(LANES):  # the block on the diagonal, where only i < j counts
            updated = load(delta, at) - _product(flows, spans, np.uint64(start + lane), start)
            store(delta, at, updated)
            lowest = splice(lowest, lane + 1, smaller(lowest, updated))
            at += LANES
        lowest = splice(lowest, size - start, ceiling)
        store(tabu.column_least, start, lowest)
        overall = smaller(overall, lowest)
    return least(overall)


@kernel
def _reprice(tabu: Tabu, moved: int, before: int) -> None:
    """Price afresh the swaps of `moved` with facilities below `before`, as `swap_delta` does.

    What the coming pass will take off is added.
    """
    board, delta, fresh = tabu.board, tabu.delta, tabu.fresh
    one, sites = np.uint64(moved), board.padded_site
    here, flows, spans = sites[one], board.flow_change, tabu.span_change
    row, pair_spans = board.placement[one], board.both_spans[here]
    pair_flows, own = board.both_flows[one], repeat(tabu.placed[one])
    for at in range(0, before, LANES):
        price = gather(row, sites, at) + load_column(board.placement, at, here)
        price += load(pair_flows, at) * gather(pair_spans, sites, at) - load(tabu.placed, at) - own
        price += _product(flows[0], spans[0], one, at)
        if len(flows) > 1:
            price += _product(flows[1], spans[1], one, at)
        store(fresh, at, price)
        if at + LANES > moved:
            store(delta, tabu.column[np.uint64(at)] + LANES * moved, price)
    column = np.uint64(tabu.column[one])
    for other in range(one):
        delta[column + np.uint64(LANES) * other] = fresh[other]


@kernel
def _price_all(tabu: Tabu) -> float:
    """Fill the table for the board's assignment, with nothing forbidden; return the least."""
    board = tabu.board
    tabu.span_change[:] = 0
    for facility in range(board.size):
        tabu.placed[facility] = board.placement[facility, board.site[facility]]
    for facility in range(board.size):
        _reprice(tabu, facility, facility)
    tabu.forbidden_count = 0
    spend(board.run, 0.6 * board.size**2 + tabu.pass_ticks)
    return _update_deltas(tabu, tabu.span_change[0], tabu.span_change[0])


@kernel
def _step(tabu: Tabu, first: int, second: int, step: int, tenure: int) -> float:
    """Make a swap and forbid it for `tenure` steps. Return the least delta that follows."""
    board, forbidden, placed = tabu.board, tabu.forbidden, tabu.placed
    swap(board, first, second)
    for term in range(len(board.flow)):
        for at in range(0, board.size, LANES):
            spans = gather(board.span_change[term], board.padded_site, at)
            store(tabu.span_change[term], at, spans)
            store(placed, at, load(placed, at) + spans * load(board.flow_change[term], at))
    placed[first] = board.placement[first, board.site[first]]
    placed[second] = board.placement[second, board.site[second]]
    _reprice(tabu, first, board.size)
    _reprice(tabu, second, board.size)

    kept = np.uint64(0)
    for entry in range(np.uint64(tabu.forbidden_count)):
        one, two, until = forbidden[entry, 0], forbidden[entry, 1], forbidden[entry, 2]
        repriced = (one == first) | (one == second) | (two == first) | (two == second)
        stays = (until > step) & ((one != first) | (two != second))
        change = np.int32(stays) - np.int32(not repriced)
        tabu.delta[tabu.column[two] + np.uint64(LANES) * one] += change * tabu.penalty[0]
        forbidden[kept, 0], forbidden[kept, 1], forbidden[kept, 2] = one, two, until
        kept += np.uint64(stays)
    forbidden[kept, 0], forbidden[kept, 1], forbidden[kept, 2] = first, second, step + tenure
    tabu.delta[tabu.column[second] + LANES * first] += tabu.penalty[0]
    tabu.forbidden_count = int(np.int64(kept)) + 1

    lowest = tabu.ceiling[0]
    for term in range(len(board.flow)):
        lowest = _update_deltas(tabu, board.flow_change[term], tabu.span_change[term])
    spend(board.run, tabu.pass_ticks + 4 * tabu.forbidden_count)
    return lowest


@kernel
def _choose(tabu: Tabu, lowest: float, aspiration: float) -> tuple[int, int]:
    """Return the best allowed swap, or a better forbidden one with a delta below `aspiration`."""
    first = second = 0
    bar = min(lowest, aspiration) + tabu.penalty[0]
    for entry in range(np.uint64(tabu.forbidden_count)):
        one, two = tabu.forbidden[entry, 0], tabu.forbidden[entry, 1]
        delta = tabu.delta[tabu.column[two] + np.uint64(LANES) * one]
        if delta < bar:
            first, second, bar = int(np.int64(one)), int(np.int64(two)), delta
    if second == 0:
        # Starting at a random column keeps ties from always falling the same way.
        second = 1 + below(tabu.board.run, tabu.board.size - 1)
        while tabu.column_least[np.uint64(second)] != lowest:
            second = second + 1 if second + 1 < tabu.board.size else 1
        while tabu.delta[np.uint64(tabu.column[second] + LANES * first)] != lowest:
            first += 1
    return first, second


@kernel
def tabu_burst(tabu: Tabu, steps: int, tenure: float, to_beat: float) -> float:
    """Search from the board's assignment; leave the result in `tabu.best` and return its cost.

    The result is the best assignment met if that costs less than `to_beat`, else the best of
    the second half, so that a burst which finds nothing still moves on. Each swap is forbidden
    for a random time of about `tenure` steps, at most 2n. Assumes n > 1.
    """
    board, run = tabu.board, tabu.board.run
    lowest, kept_cost = _price_all(tabu), board.cost
    copy_sites(board.site, tabu.best)
    longest = min(int(2 * tenure) + 1, 2 * board.size)
    for step in range(steps):
        if run.stopped or kept_cost <= run.target:
            break
        if step == steps // 2 and kept_cost >= to_beat - board.noise:
            kept_cost = np.inf
        aspiration = min(kept_cost, to_beat) - board.cost - board.noise
        first, second = _choose(tabu, float(lowest), aspiration)
        lowest = _step(tabu, first, second, step, 1 + below(run, longest))
        if board.cost < kept_cost:
            kept_cost = board.cost
            copy_sites(board.site, tabu.best)
    return kept_cost
