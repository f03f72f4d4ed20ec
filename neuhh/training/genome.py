"""neat-python's genome, with variation suited to few and noisy evaluations."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import neat

from neuhh.policies.controller.network import HIDDEN, Link
from neuhh.training.wiring import Wiring

_NEGLIGIBLE = 0.008  # a weaker link moves its setting by under 2%, and is dropped
_HIDDEN_END_CHANCE = 0.2


class Genome(neat.DefaultGenome):
    """Its config carries a `Wiring`."""

    def configure_crossover(self, genome1: Any, genome2: Any, config: Any) -> None:
        """Inherit structure as NEAT does, but average the links from inputs to outputs.

        A missing link counts as 0. Averaging cancels the luck of each parent, and joins gains that
        arose apart; NEAT alone would drop all that only the weaker parent has.
        """
        super().configure_crossover(genome1, genome2, config)
        weights: dict[tuple[int, int], float] = defaultdict(float)
        for parent in genome1, genome2:
            for (source, target), gene in parent.connections.items():
                if source < 0 and target < config.num_outputs:
                    self.connections.setdefault(gene.key, gene.copy())
                    weights[gene.key] += gene.weight * gene.enabled / 2
        for key, weight in weights.items():
            self.connections[key].weight, self.connections[key].enabled = weight, True
            if abs(weight) < _NEGLIGIBLE:
                del self.connections[key]

    def _outputs_in_use(self, wiring: Wiring) -> list[int]:
        links = [
            Link(wiring.name(source), wiring.name(target), gene.weight)
            for (source, target), gene in self.connections.items()
            if gene.enabled
        ]
        return wiring.outputs_in_use(links)

    def _nudge(self, config: Any, source: int, target: int, change: float) -> None:
        if (source, target) not in self.connections:
            self.add_connection(config, source, target, 0.0, True)
        gene, limit = self.connections[source, target], config.weight_max_value
        gene.weight = min(max(gene.weight * gene.enabled + change, -limit), limit)
        gene.enabled = True

    def mutate(self, config: Any) -> None:
        """Mutate as NEAT does, and shake every link from the main inputs to the outputs in use.

        A run is so noisy that one changed link rarely shows. Changing all that matter at once
        lets each run say a little about each of them.
        """
        super().mutate(config)
        wiring: Wiring = config.wiring
        for target in self._outputs_in_use(wiring):
            for source, name in zip(config.input_keys, wiring.inputs, strict=True):
                if step := wiring.input_steps.get(name):
                    self._nudge(config, source, target, random.gauss(0, step))

    def mutate_add_connection(self, config: Any) -> None:
        """Add a link where it can matter: to an output in use, or to one that switches others."""
        wiring: Wiring = config.wiring
        hidden = [key for key in self.nodes if key >= config.num_outputs]
        switches = [key for key, name in enumerate(wiring.outputs) if name in wiring.table_peaks]
        source = random.choices(config.input_keys, list(wiring.input_odds.values()))[0]
        target = random.choice(self._outputs_in_use(wiring) + switches)
        # Links between hidden nodes, loops included, are what makes a network recurrent.
        if hidden and random.random() < _HIDDEN_END_CHANCE:
            target = random.choice(hidden)
            source = random.choice([source, random.choice(hidden)])
        elif hidden and random.random() < _HIDDEN_END_CHANCE / 2:
            source = random.choice(hidden)
        self._nudge(config, source, target, random.gauss(0, config.weight_init_stdev))


def mean_links(networks: Sequence[Sequence[Link]]) -> list[Link]:
    """Return the mean of the networks' direct links, with the first one's hidden nodes."""

    def is_direct(link: Link) -> bool:
        return not link.source.startswith(HIDDEN) and not link.target.startswith(HIDDEN)

    weights: dict[tuple[str, str], float] = defaultdict(float)
    for links in networks:
        for link in filter(is_direct, links):
            weights[link.source, link.target] += link.weight / len(networks)
    direct = [Link(*ends, weight) for ends, weight in weights.items() if abs(weight) >= _NEGLIGIBLE]
    return direct + [link for link in networks[0] if not is_direct(link)]
