"""Runs neat-python one generation at a time, keeping its state as plain data in between.

Each step rebuilds neat-python's objects from that data, so a resumed training cannot differ from
an unbroken one.
"""

from collections.abc import Sequence
from itertools import count
from typing import Any

import neat
from neat.reporting import ReporterSet
from neat.species import Species

from neuhh.errors import InputError
from neuhh.policies.controller.network import HIDDEN, Link
from neuhh.shapes import Number
from neuhh.training.genome import Genome
from neuhh.training.neat_setup import ONE_SPECIES, neat_config
from neuhh.training.seeding import seeded
from neuhh.training.wiring import Wiring

# A genome is (key, hidden nodes, genes); a gene is (source, target, weight, enabled, innovation).
_GENOME = (int, [int], [(int, int, Number, bool, int)])
STATE_SHAPE = {
    "generation": int,
    "genomes": [_GENOME],
    # key, representative, members, last improved, best fitness so far
    "species": [(int, int, [int], int, [Number])],
    "threshold": Number,
    "next_genome": int,
    "next_node": int,
    "next_species": int,
    "innovation": int,
}
State = dict[str, Any]

_GENOMES_PER_SPECIES = 48  # a smaller species is swamped by noise
_THRESHOLD_STEP = 1.1


def thaw_genome(plain: Any, config: Any) -> Genome:
    """Return neat-python's genome for one of a state's `genomes`."""
    key, hidden, genes = plain
    genome, settings = Genome(key), config.genome_config
    for node in [*settings.output_keys, *hidden]:
        genome.nodes[node] = genome.create_node(settings, node)
    for source, target, weight, enabled, innovation in genes:
        genome.add_connection(settings, source, target, weight, enabled, innovation)
    return genome


def _thaw(state: State, config: Any) -> Any:
    genomes = {plain[0]: thaw_genome(plain, config) for plain in state["genomes"]}
    species_set = neat.DefaultSpeciesSet(config.species_set_config, ReporterSet())
    for key, representative, members, last_improved, history in state["species"]:
        species = species_set.species[key] = Species(key, last_improved)
        species.update(genomes[representative], {member: genomes[member] for member in members})
        species.fitness_history = list(history)
    species_set.indexer = count(state["next_species"])
    population = neat.Population(config, (genomes, species_set, state["generation"]))
    population.reproduction.genome_indexer = count(state["next_genome"])
    population.reproduction.innovation_tracker.global_counter = state["innovation"]
    config.genome_config.innovation_tracker = population.reproduction.innovation_tracker
    config.genome_config.node_indexer = count(state["next_node"])
    return population


def _freeze(population: Any) -> State:
    """Return the population as plain data, with the threshold steered to the species wanted."""
    config, species_set = population.config, population.species
    settings, wanted = config.species_set_config, config.pop_size // _GENOMES_PER_SPECIES
    while len(species_set.species) > max(2 * wanted, 1):  # too many could not all breed
        settings.compatibility_threshold *= _THRESHOLD_STEP
        species_set.species.clear()
        species_set.speciate(config, population.population, population.generation)
    surplus = len(species_set.species) - wanted
    step = _THRESHOLD_STEP ** ((surplus > 0) - (surplus < 0)) if wanted > 1 else 1
    outputs = config.genome_config.num_outputs
    return {
        "generation": population.generation,
        "genomes": [
            (
                key,
                [node for node in genome.nodes if node >= outputs],
                [(*g.key, g.weight, g.enabled, g.innovation) for g in genome.connections.values()],
            )
            for key, genome in population.population.items()
        ],
        "species": [
            (
                key,
                species.representative.key,
                list(species.members),
                species.last_improved,
                sorted(species.fitness_history)[-1:],
            )
            for key, species in species_set.species.items()
        ],
        "threshold": settings.compatibility_threshold * step,
        "next_genome": next(population.reproduction.genome_indexer),
        "next_node": next(config.genome_config.node_indexer),
        "next_species": next(species_set.indexer),
        "innovation": population.reproduction.innovation_tracker.global_counter,
    }


def first_generation(wiring: Wiring, size: int, start: Sequence[Link], seed: int) -> State:
    """Return a population of the starting network and mutants of it."""
    keys = {wiring.name(key): key for key in range(-len(wiring.inputs), len(wiring.outputs))}
    names = dict.fromkeys(name for link in start for name in link[:2] if name.startswith(HIDDEN))
    hidden = dict(zip(names, count(len(wiring.outputs))))
    keys |= hidden
    genes = [(keys[a], keys[b], weight, True, at) for at, (a, b, weight) in enumerate(start, 1)]
    state = {
        "generation": 0,
        "genomes": [(key, list(hidden.values()), genes) for key in range(size)],
        "species": [],
        "next_genome": size,
        "next_node": len(wiring.outputs) + len(hidden),
        "next_species": 1,
        "innovation": len(genes),
    }
    config = neat_config(wiring, size, 1.0 if size >= 2 * _GENOMES_PER_SPECIES else ONE_SPECIES)
    with seeded(seed, -1):
        population = _thaw(state, config)
        for genome in list(population.population.values())[1:]:
            genome.mutate(config.genome_config)
        population.species.speciate(config, population.population, 0)
        return _freeze(population)


def next_generation(state: State, wiring: Wiring, fitness: Sequence[float], seed: int) -> State:
    """Breed from the genomes, given their fitness in order; higher is better."""

    def assign(genomes: list[tuple[int, Genome]], _: Any) -> None:
        for (_key, genome), value in zip(genomes, fitness, strict=True):
            genome.fitness = value

    config = neat_config(wiring, len(state["genomes"]), state["threshold"])
    with seeded(seed, state["generation"]):
        population = _thaw(state, config)
        population.run(assign, 1)
        return _freeze(population)


def networks(state: State, wiring: Wiring) -> list[list[Link]]:
    """Return each genome's enabled links, by name."""
    return [
        [Link(wiring.name(a), wiring.name(b), weight) for a, b, weight, on, _ in genes if on]
        for _, _, genes in state["genomes"]
    ]


def check_state(state: State, wiring: Wiring, size: int) -> None:
    """Refuse a state, of the right shape, whose numbers do not refer to one another."""
    keys = sorted(key for key, _, _ in state["genomes"])
    members = sorted(key for species in state["species"] for key in species[2])
    sound = (
        len({*keys}) == len(keys) == size
        and members == keys
        and keys[-1] < state["next_genome"]
        and state["threshold"] > 0
        and state["generation"] >= 0
        and state["next_node"] >= len(wiring.outputs)
        and len({species[0] for species in state["species"]}) == len(state["species"]) <= size // 2
        and all(s[1] in s[2] and s[0] < state["next_species"] for s in state["species"])
    )
    for _, hidden, genes in state["genomes"]:
        targets = {*range(len(wiring.outputs)), *hidden}
        sound &= all(len(wiring.outputs) <= node < state["next_node"] for node in hidden)
        sound &= all(
            (-len(wiring.inputs) <= source < 0 or source in hidden) and target in targets
            for source, target, *_ in genes
        )
    if not sound:
        raise InputError("its genomes and species do not agree")
