"""What the timing benchmarks share."""

import os
import time
from collections.abc import Callable
from typing import Any


def timed(call: Callable[[], Any]) -> tuple[Any, float]:
    """Return what the call gives, and the seconds that it took."""
    started = time.perf_counter()
    return call(), time.perf_counter() - started


def shown(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.0995 else f"{1000 * seconds:.2g} ms"


def command_environment() -> dict[str, str]:
    """Return an environment in which Python caches bytecode, as after an ordinary install."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
