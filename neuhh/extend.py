"""What a problem written outside neuhh needs. Selectors use `neuhh.policies.selectors` too."""

from neuhh.search.compiling import kernel
from neuhh.search.policy import Agent, Policy, Situation
from neuhh.search.pool import Arm, Knob, Operator, Pool, Setting
from neuhh.search.problem import Problem, Workspace
from neuhh.search.randomness import below, exponential, other_below, shuffle, uniform
from neuhh.search.run import Run, between, record_best, spend
from neuhh.search.structs import Struct

__all__ = [
    "Agent",
    "Arm",
    "Knob",
    "Operator",
    "Policy",
    "Pool",
    "Problem",
    "Run",
    "Setting",
    "Situation",
    "Struct",
    "Workspace",
    "below",
    "between",
    "exponential",
    "kernel",
    "other_below",
    "record_best",
    "shuffle",
    "spend",
    "uniform",
]
