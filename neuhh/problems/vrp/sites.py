"""Where an annealing works: on the whole solution, or on a copy of some of its routes."""

import numpy as np
from numba import int64, uint64

from neuhh.problems.vrp.drafting.draft import Draft, new_draft
from neuhh.problems.vrp.drafting.tape import can_unroll, roll_up, unroll
from neuhh.problems.vrp.plan import Plan
from neuhh.search.arrays import Integers
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below
from neuhh.search.structs import Struct

_SEED_STRIDE = 5


class Site(Struct):
    plan: Plan
    draft: Draft
    members: Integers  # the first `plan.customers` are those that the plan serves
    whole: bool
    drafting: bool = False  # the routes are on the draft's tape
    cursor: int = 0


def new_site(plan: Plan, whole: bool) -> Site:
    return Site(plan=plan, draft=new_draft(plan), members=np.arange(plan.customers), whole=whole)


@kernel(forceinline=True)
def next_seed(site: Site) -> int:
    """Step through the members. Neighbours follow each other there, so the caches stay warm."""
    stride = 1 + below(site.plan.run, int64(_SEED_STRIDE))
    site.cursor = (site.cursor + stride) % site.plan.customers
    return site.members[uint64(site.cursor)]


@kernel
def start_drafting(site: Site) -> None:
    """Work on drafts from now on, if the instance and the routes allow it."""
    site.drafting = can_unroll(site.draft.tape)
    if site.drafting:
        unroll(site.draft.tape)


@kernel
def stop_drafting(site: Site) -> None:
    if site.drafting:
        roll_up(site.draft.tape)
    site.drafting = False
