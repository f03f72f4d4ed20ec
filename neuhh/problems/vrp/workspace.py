"""Joins a network and a pool's kernels into a workspace, and translates solutions for it."""

from functools import partial

import numpy as np

from neuhh.problems.vrp import paper, strong
from neuhh.problems.vrp.network import Network
from neuhh.problems.vrp.plan import new_plan
from neuhh.problems.vrp.sites import new_site
from neuhh.problems.vrp.slots import GROUP, Slots, broken_share, copy, put
from neuhh.problems.vrp.storing import load
from neuhh.problems.vrp.verification import Routes
from neuhh.search.compiling import kernel
from neuhh.search.pool import Pool
from neuhh.search.problem import Workspace
from neuhh.search.run import NEVER, Run

_PATIENCE_TICKS = 15_000  # times the cube of the customers
_SETUP_TICKS_PER_CUSTOMER = 20_000  # twice that with windows


@kernel
def _price(slots: Slots, slot: int) -> float:
    load(slots.plan, slots.links[slot])
    return put(slots, slot)


def _store(slots: Slots, slot: int, routes: Routes) -> float:
    network = slots.plan.network
    own_nodes = np.argsort(network.file_nodes)
    for route in routes:
        stops = own_nodes[route]
        slots.links[slot, 0, stops] = np.append(stops[1:], network.customers)
        slots.links[slot, 1, stops] = np.append(network.customers, stops[:-1])
    return _price(slots, slot)


def _fetch(slots: Slots, slot: int) -> Routes:
    depot, file_nodes = slots.plan.network.customers, slots.plan.network.file_nodes.tolist()
    successors, routes = slots.links[slot, 0].tolist(), []
    for node in np.flatnonzero(slots.links[slot, 1] == depot).tolist():
        route = []
        while node != depot:
            route.append(file_nodes[node])
            node = successors[node]
        routes.append(route)
    return sorted(routes)


def new_workspace(run: Run, pool: Pool, count: int, network: Network) -> Workspace:
    """Return a workspace with `count` slots."""
    customers, plan, trial = network.customers, new_plan(run, network), new_plan(run, network)
    slots = Slots(
        plan=plan,
        links=np.full((count, 2, customers), customers, np.int32),
        tolls=np.zeros((count, customers)),
        trial=trial,
        whole=new_site(plan, whole=True),
        region=new_site(trial, whole=False),
        groups=np.zeros(customers, GROUP),
        waiting=np.zeros(customers, np.int64),
        absences=np.zeros(customers, np.int64),
        seams=np.zeros(customers, np.int64),
    )
    kernels = paper if pool.paper_protocol else strong
    return Workspace(
        state=slots,
        build=kernels.build,
        apply=kernels.apply,
        copy=copy,
        distance=broken_share,
        store=partial(_store, slots),
        fetch=partial(_fetch, slots),
        setup_ticks=_SETUP_TICKS_PER_CUSTOMER * customers * (1 + network.timed),
        patience=_PATIENCE_TICKS * (customers + 1) ** 3 if network.tiny else NEVER,
    )
