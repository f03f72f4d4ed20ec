"""Turns what a user calls a method into a policy."""

import os
from functools import cache

from neuhh.errors import InputError, unknown_name
from neuhh.policies.controller.controller import load_controller, shipped_controllers
from neuhh.policies.selectors import SELECTORS
from neuhh.policies.static import Static
from neuhh.search.policy import Policy
from neuhh.search.problem import Problem
from neuhh.storage import PathLike

Method = Policy | PathLike
"""A policy, `static`, a selector's name, or a controller's path or shipped name."""


def as_policy(method: Method) -> Policy:
    """Return the policy that a method stands for."""
    if isinstance(method, Policy):
        return method
    if not isinstance(method, str | os.PathLike):
        raise InputError(f"a method is a name, a path or a policy, not {type(method).__name__}")
    if method == "static":
        return Static()
    if isinstance(method, str) and method in SELECTORS:
        return SELECTORS[method]()
    if isinstance(method, str) and method.isalnum() and not os.path.exists(method):  # noqa: PTH110
        known = ["static", *SELECTORS, *shipped_controllers()]
        if method not in known:
            raise unknown_name("method", method, known)
    return load_controller(method)


def default_policy(problem: Problem, pool: str | None) -> Policy:
    """Return the problem's shipped controller where it suits, else `static`."""
    suits = pool in (None, "strong") and problem.suits_default_controller
    return _shipped_default(problem.default_controller) if suits else Static()


@cache  # reading the file takes longer than a tiny solve
def _shipped_default(name: str) -> Policy:
    path = shipped_controllers().get(name)
    return load_controller(path) if path else Static()
