"""How many digits a p-value or a difference is shown with."""

import math
from collections.abc import Iterable

from neuhh.study.statistics import ALPHA


def p_text(p_value: float) -> str:
    """Return a p-value to two digits, or to as many as show its side of the threshold."""
    if p_value < 0.001:
        return "< 0.001"
    return f"{p_value:.{4 if abs(p_value - ALPHA) < 0.001 else 2}g}"


def p_statement(p_value: float) -> str:
    return f"p {'' if p_value < 0.001 else '= '}{p_text(p_value)}"


def decimals(values: Iterable[float | None], least: int) -> int:
    """Return how many decimals give the largest of the values two digits."""
    largest = max((abs(value) for value in values if value), default=1)
    return min(max(1 - math.floor(math.log10(largest)), least), 12)
