"""How strict capacity is: elastic, priced or hard, as the `memory` dial rises.

Where routes are full, a limit blocks nearly every change of their layout. Elastic capacity is an
augmented Lagrangian: load pays a toll that rises smoothly with the route's load, and each route's
toll drifts until the route is just full on average. A route that gives up load is then paid about
what its neighbour is charged, so customers and whole tails pass freely between full routes.

Windows make it hard to empty a route, since no part of the way there gains anything. So while
capacity is elastic, a route is paid for the square of its spare room: that pulls load from light
routes to fuller ones.
"""

import math

from neuhh.problems.vrp.plan import Plan, at
from neuhh.problems.vrp.pricing import elastic_price
from neuhh.search.compiling import kernel
from neuhh.search.run import between

_ELASTIC_BELOW = 0.5  # on the dial
# How far loads stray at a temperature of one leg, over the geometric mean of demand and capacity.
_LOOSEST, _TIGHTEST = 0.25, 0.02
# For each customer: how long a toll takes to follow the load.
_TOLL_TICKS, _TIMED_TOLL_TICKS = 1000, 2500
_LONGEST_TOLL_STEP = 0.2
_PULL = 2.5  # what emptying a route earns at most, in mean round trips
_FILL_POWER = 9.0
_FIRST_PRICE = 6.0  # in lowest prices
_PRICE_RATE, _TIMED_PRICE_RATE = 0.03, 0.015
_PROHIBITIVE = 1000  # beyond what the highest temperature accepts


@kernel(forceinline=True)
def steps_between_prices(plan: Plan) -> int:
    """Return how many steps outweigh a call of `adapt_prices`, which visits every route."""
    return max(32, plan.route_count // 2)


@kernel
def set_prices(plan: Plan, price: float, stiffness: float) -> None:
    """Charge a flat price for excess load, or tolls of some stiffness. The other must be 0."""
    plan.price, plan.stiffness, plan.pull = price, stiffness, 0.0
    plan.give = 1 / stiffness if stiffness > 0 else 0.0


@kernel
def _adapt_tolls(plan: Plan, tightness: float) -> None:
    network = plan.network
    stray = between(_LOOSEST, _TIGHTEST, tightness)
    set_prices(plan, 0.0, network.usual_leg / (network.capacity * network.mean_demand * stray**2))
    delay = (_TIMED_TOLL_TICKS if network.timed else _TOLL_TICKS) * plan.customers
    elapsed = (plan.run.ticks - plan.priced_at) / delay
    rate = min(elapsed, _LONGEST_TOLL_STEP) * plan.stiffness
    room = 0.0
    for route in plan.routes[: plan.open_count]:
        excess = at(plan, route).load - network.capacity
        room -= excess
        plan.tolls[route] = max(plan.tolls[route] + rate * excess, 0.0)
    if network.timed:
        # Where routes are far from full, it is the windows that call for them.
        fill = min(1 - room / (plan.open_count * network.capacity), 1.0)
        share = _PULL * fill**_FILL_POWER * (1 - tightness)
        plan.pull = 2 * share * network.lowest_price / network.capacity


@kernel
def _adapt_price(plan: Plan, dial: float) -> None:
    """Move the price of excess load towards the number of overloaded routes that is allowed."""
    network, overloaded = plan.network, 0
    for route in plan.routes[: plan.open_count]:
        overloaded += at(plan, route).load > network.capacity
    allowed = between(max(0.5 * plan.route_count, 1.0), 0.02, dial)
    step = min((overloaded - allowed) / max(allowed, 1.0), 1.0)
    price = plan.price or _FIRST_PRICE * network.lowest_price
    price *= math.exp((_TIMED_PRICE_RATE if network.timed else _PRICE_RATE) * step)
    set_prices(plan, min(max(price, network.lowest_price), network.highest_price), 0.0)


@kernel
def harden(plan: Plan, hardness: float) -> None:
    """Fix the price of excess load, from a mild one at 0 to one that is never worth paying at 1."""
    network = plan.network
    mild, prohibitive = _FIRST_PRICE * network.lowest_price, _PROHIBITIVE * network.highest_price
    set_prices(plan, between(mild, prohibitive, hardness), 0.0)


@kernel
def adapt_prices(plan: Plan, dial: float) -> None:
    """Renew the penalty on loads. Call it between commits only."""
    network = plan.network
    if dial < _ELASTIC_BELOW and network.mean_demand > 0 and not network.tiny:
        _adapt_tolls(plan, dial / _ELASTIC_BELOW)
    elif dial >= 1 or network.equal_demands:
        # Equal demands swap freely, so a flat price gains nothing, and its excess strands far out.
        harden(plan, 1.0)
    else:
        _adapt_price(plan, dial)
    plan.priced_at = plan.run.ticks
    plan.work += 20 + plan.open_count


@kernel
def elastic_penalty(plan: Plan) -> float:
    """Return what the tolls add to the cost, counted from routes that are just full."""
    total = 0.0
    for route in plan.routes[: plan.open_count]:
        total += elastic_price(plan, route, at(plan, route).load)
        total -= elastic_price(plan, route, plan.network.capacity)
    return total
