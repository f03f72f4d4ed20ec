"""Gives breeding a random generator of its own.

neat-python draws from the global one, as do other threads, Dask's among them. Seeding that one
would let them change what is bred.
"""

import random
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import neat

from neuhh.training import genome

_BREEDERS = (neat.attributes, neat.genes, neat.genome, neat.reproduction, genome)
_breeding = threading.Lock()


@contextmanager
def seeded(seed: int, generation: int) -> Iterator[None]:
    """Point the breeding modules' names for `random` and its functions at a seeded generator."""
    own = random.Random(f"{seed}/{generation}")
    with _breeding, ExitStack() as patches:
        for module in _BREEDERS:
            for name, value in vars(module).items():
                if value is random:
                    patches.enter_context(patch.object(module, name, own))
                elif isinstance(getattr(value, "__self__", None), random.Random):
                    patches.enter_context(patch.object(module, name, getattr(own, value.__name__)))
        yield
