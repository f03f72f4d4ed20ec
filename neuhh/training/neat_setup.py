"""neat-python's configuration."""

import tempfile
from configparser import ConfigParser
from pathlib import Path
from typing import Any

import neat

from neuhh.training.genome import Genome
from neuhh.training.wiring import Wiring

ONE_SPECIES = 1e9  # as a threshold of compatibility


class Reproduction(neat.DefaultReproduction):
    def _adjust_spawn_exact(self, amounts: list[int], size: int, least: int) -> list[int]:
        # neat-python trims at most one child from each species, and fails if that is too few.
        while sum(amounts) > size and max(amounts) > least:
            amounts[amounts.index(max(amounts))] -= 1
        return super()._adjust_spawn_exact(amounts, size, least)


def _attribute(name: str, mean: float, spread: float, rate: float, limit: float) -> dict[str, Any]:
    values = (mean, spread, 0, rate, spread / 2, limit, -limit)
    parts = "init_mean init_stdev replace_rate mutate_rate mutate_power max_value min_value"
    return {f"{name}_{part}": value for part, value in zip(parts.split(), values, strict=True)}


def neat_config(wiring: Wiring, size: int, threshold: float = ONE_SPECIES) -> Any:
    """Return neat-python's configuration: sparse recurrent networks of unbiased tanh nodes."""
    parser = ConfigParser()
    parser.read_dict(
        {
            "NEAT": {
                "pop_size": size,
                "fitness_criterion": "max",
                "fitness_threshold": "inf",
                "reset_on_extinction": False,
                "no_fitness_termination": True,
            },
            "Genome": {
                "num_inputs": len(wiring.inputs),
                "num_outputs": len(wiring.outputs),
                "num_hidden": 0,
                "feed_forward": False,
                "initial_connection": "unconnected",
                "single_structural_mutation": False,
                "compatibility_disjoint_coefficient": 1.0,
                "compatibility_weight_coefficient": 2.0,
                "conn_add_prob": 1.0,
                "conn_delete_prob": 0.05,
                "node_add_prob": 0.02,
                "node_delete_prob": 0.05,
                **_attribute("weight", 0, 0.15, 0.02, 1),
                **_attribute("bias", 0, 0, 0, 1),  # the input `one` does this job
                **_attribute("response", 1, 0, 0, 1),
                "activation_options": "tanh",
                "activation_mutate_rate": 0,
                "aggregation_options": "sum",
                "aggregation_mutate_rate": 0,
                "enabled_default": True,
                "enabled_mutate_rate": 0,
            },
            "DefaultSpeciesSet": {"compatibility_threshold": threshold},
            "DefaultStagnation": {"species_elitism": 2},
            "Reproduction": {"elitism": 1, "survival_threshold": 0.3},
        }
    )
    with tempfile.TemporaryDirectory() as folder:  # neat-python reads only real files
        path = Path(folder, "neat.ini")
        with path.open("w") as file:
            parser.write(file)
        kinds = Genome, Reproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        config = neat.Config(*kinds, str(path))
    config.genome_config.wiring = wiring
    return config
