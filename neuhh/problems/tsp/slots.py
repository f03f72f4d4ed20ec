"""The stored tours of a run, and how many of the population's tours hold each edge."""

import numpy as np

from neuhh.problems.tsp.compiling import inlined_kernel, node_kernel
from neuhh.problems.tsp.metric import NODE
from neuhh.search.arrays import Flags, Integers
from neuhh.search.structs import Struct

BYTES_PER_NODE = 16
_EDGE_BUCKETS = 32


class Slots(Struct):
    order: Integers  # by slot and position
    position: Integers  # by slot and node
    links: Integers  # by slot and node: its two neighbours, the lower first
    link_pairs: Integers  # the same memory, so that one comparison checks both
    length: Integers
    is_member: Flags  # only members' edges are counted
    # Edges that share a bucket share a count, which only blurs the measure of diversity.
    edge_counts: Integers


def new_slots(count: int, size: int) -> Slots:
    """Return room for `count` tours. Memory is not touched until a slot is used."""
    links = np.empty((count, size, 2), NODE)
    return Slots(
        order=np.empty((count, size), NODE),
        position=np.empty((count, size), np.int32),
        links=links,
        link_pairs=links.view(np.uint64)[:, :, 0],
        length=np.zeros(count, np.int64),
        is_member=np.zeros(count, np.bool_),
        edge_counts=np.zeros((size, _EDGE_BUCKETS), np.int32),
    )


@inlined_kernel
def count_edge(slots: Slots, node: int, other: int, change: int) -> int:
    """Change an edge's count and return it. An edge is counted from its lower node only."""
    if node >= other:
        return 0
    slots.edge_counts[node, other % _EDGE_BUCKETS] += change
    return slots.edge_counts[node, other % _EDGE_BUCKETS]


@node_kernel
def save(slots: Slots, slot: int, order: Integers, length: int) -> None:
    """Store a member's tour."""
    links, size = slots.links[slot], len(order)
    if not slots.is_member[slot]:
        for node in range(size):
            slots.link_pairs[slot, node] = 0  # edges that are never counted
    previous = order[size - 1]
    for position in range(size):
        node, following = order[position], order[position + 1 if position + 1 < size else 0]
        slots.order[slot, position], slots.position[slot, node] = node, position
        low, high = min(previous, following), max(previous, following)
        if low != links[node, 0] or high != links[node, 1]:
            count_edge(slots, node, links[node, 0], -1)
            count_edge(slots, node, links[node, 1], -1)
            count_edge(slots, node, low, 1)
            count_edge(slots, node, high, 1)
            links[node, 0], links[node, 1] = low, high
        previous = node
    slots.length[slot], slots.is_member[slot] = length, True


@node_kernel
def copy_slot(slots: Slots, source: int, target: int) -> None:
    """Make one slot hold the tour of another."""
    if slots.is_member[target]:
        save(slots, target, slots.order[source], slots.length[source])
        return
    size = slots.order.shape[1]
    for index in range(size):
        slots.order[target, index] = slots.order[source, index]
    for index in range(size):
        slots.position[target, index] = slots.position[source, index]
    for index in range(size):
        slots.link_pairs[target, index] = slots.link_pairs[source, index]
    slots.length[target] = slots.length[source]


@node_kernel
def unshared_edges(slots: Slots, first: int, second: int) -> int:
    """Return how many edges of one tour the other lacks."""
    own, other, ends = slots.links[first], slots.links[second], 0
    for node in range(len(own)):
        for side in range(2):
            ends += (own[node, side] != other[node, 0]) & (own[node, side] != other[node, 1])
    return ends // 2
