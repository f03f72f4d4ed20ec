import os
import pickle
import random
from dataclasses import replace

import neat
import numpy as np
import pytest

import neuhh
from neuhh.policies.controller.controller import shipped_controllers
from neuhh.policies.controller.encoder import STATE_INPUTS, encode
from neuhh.policies.controller.network import Link, activate, live_links, new_network
from neuhh.policies.decoder import as_setting
from neuhh.problems.qap.pools import STRONG
from neuhh.search.policy import Policy
from neuhh.training import evolution
from neuhh.training.neat_setup import neat_config
from neuhh.training.wiring import Wiring
from tests.commands import refusal


def controller(*links):
    return neuhh.Controller(
        problem="qap",
        pool="strong",
        links=[Link(*link) for link in links],
        table={name: as_setting(value) for name, value in STRONG.static.items()},
        inputs=["one", "room", "trait.geometric", *STATE_INPUTS],
        outputs=STRONG.setting_names(),
    )


def mean_dial(result, operator, dial):
    return sum(result.usage[operator][dial]) / sum(result.usage[operator]["ticks"])


def test_the_compiled_network_gives_neat_pythons_outputs_on_evolved_genomes():
    wiring = Wiring(dict.fromkeys(["one", "b", "c"], 1.0), {"one": 0.03}, ["x", "y", "z"], {}, {})
    state = evolution.first_generation(wiring, 40, [], seed=1)
    for _ in range(40):  # breed for hidden nodes and the links among them
        fitness = [
            sum(link.source[0] == link.target[0] == "h" for link in live_links(links))
            + len(links) / 9
            for links in evolution.networks(state, wiring)
        ]
        state = evolution.next_generation(state, wiring, fitness, seed=1)

    config, rng, loops = neat_config(wiring, 40), np.random.default_rng(0), 0
    for plain, links in zip(state["genomes"], evolution.networks(state, wiring), strict=True):
        genome = evolution.thaw_genome(plain, config)
        theirs = [neat.nn.RecurrentNetwork.create(genome, config) for _ in range(2)]
        ours, names = new_network(live_links(links), memories=2)
        loops += any(link.source == link.target for link in live_links(links))
        for memory in rng.integers(2, size=12):
            inputs = dict(zip(wiring.inputs, rng.uniform(-1, 1, 3), strict=True))
            for name in inputs.keys() & set(names):
                ours.values[memory, names.index(name)] = inputs[name]
            activate(ours, memory)
            values = dict(zip(names, ours.values[memory], strict=True))
            wanted = theirs[memory].activate(list(inputs.values()))
            assert [values.get(name, 0) for name in wiring.outputs] == pytest.approx(wanted, 1e-12)
    assert loops > 5


def test_a_network_without_links_is_static():
    first, second = (neuhh.solve("tai40a", each, effort=2e4) for each in (controller(), "static"))
    assert first.solution == second.solution


def test_an_output_is_an_offset_to_the_table():
    plain = replace(controller(), table={"kick.weight": as_setting(1.0)})
    plain.table["kick.intensity"] = as_setting(0.25)
    pushed = replace(plain, links=[Link("one", "kick.intensity", 0.1)])
    for policy, offset in (plain, 0), (pushed, np.tanh(0.25)):
        result = neuhh.solve("tai20a", policy, effort=2e3)
        assert mean_dial(result, "kick", "intensity") == pytest.approx(0.25 + offset)


def test_the_choice_is_made_for_each_solution():
    result = neuhh.solve("tai30b", controller(("rank", "kick.weight", 1.0)), effort=3e4)
    assert mean_dial(result, "kick", "rank") > 1.5 * mean_dial(result, "fuse", "rank")


def test_traits_are_held_within_what_training_saw():
    free = controller(("trait.geometric", "fuse.length", 0.1))
    held = replace(free, ranges={"trait.geometric": (-0.7, 0.0)})
    lengths = [
        mean_dial(neuhh.solve("tai40b", policy, effort=5e3), "fuse", "length")
        for policy in (controller(), held, free)
    ]
    assert lengths[0] == pytest.approx(lengths[1]) != pytest.approx(lengths[2])
    assert held.unfamiliar_traits(neuhh.read("tai40b")) == ["geometric"]
    assert held.unfamiliar_traits(neuhh.read("tai40a")) == []


def test_the_encoder_describes_each_solution():
    class Watcher(Policy):
        name = "watcher"

        def agent(self, situation):
            self.agent_ = neuhh.Static({"population": 0.5}).agent(situation)
            return self.agent_

    neuhh.solve("tai30a", watcher := Watcher(), effort=5e3)
    population = watcher.agent_.state.population
    inputs = {
        name: np.array([encode(population, slot, index) for slot in range(population.size + 1)])
        for index, name in enumerate(STATE_INPUTS)
    }
    assert all((np.abs(values) <= 1).all() for values in inputs.values())
    by_cost = np.lexsort([inputs["rank"][: population.size], population.cost[: population.size]])
    assert inputs["rank"][by_cost] == pytest.approx(np.linspace(-1, 1, 11))
    assert inputs["near_best"][by_cost[0]] == 1 > inputs["near_best"][by_cost[-1]]
    assert inputs["unbuilt"].tolist() == [0] * 11 + [1]
    assert (inputs["worked_last"] == 1).sum() == 1


def test_a_saved_controller_loads_equal_and_keeps_its_own_table(folder):
    saved = controller(("time", "hidden.50", 0.5), ("hidden.50", "population", -0.25))
    saved.table["population"] = as_setting(0.123)
    saved.save("mine.pkl")
    assert neuhh.load_controller("mine.pkl") == saved
    assert type(pickle.loads((folder / "mine.pkl").read_bytes())) is dict


@pytest.mark.parametrize("name", shipped_controllers())
def test_a_shipped_controller_was_really_trained(name):
    shipped = neuhh.load_controller(name)
    assert shipped == neuhh.load_controller(f"{name}.pkl")
    assert shipped.links
    assert len(shipped.training["curve"]) == shipped.training["generations"] > 5


class Payload:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_a_pickle_that_holds_an_object_runs_no_code(folder):
    (folder / "evil.pkl").write_bytes(pickle.dumps({"format": "neuhh controller", "x": Payload()}))
    assert "holds a Python object" in refusal("solve tai12a --controller evil.pkl")
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 99}, "upgrade neuhh"),
        ({"format": "other"}, "not a neuhh controller"),
        ({"links": [["one", "population", float("nan")]]}, "links is missing or malformed"),
        ({"links": [["one", "nowhere", 1.0]]}, "no such node"),
        ({"inputs": ["weather"]}, "weather"),
        ({"table": {"fly.weight": [1, 1, 0]}}, "fly.weight"),
        ({"problem": "tsp"}, "is for TSP, not QAP"),
    ],
)
def test_a_controller_that_does_not_fit_names_the_cause(folder, change, cause):
    controller().save("c.pkl")
    path = folder / "c.pkl"
    path.write_bytes(pickle.dumps(pickle.loads(path.read_bytes()) | change))
    assert cause in refusal("solve tai12a --controller c.pkl")


def test_a_cut_short_controller_is_refused(folder):
    controller().save("c.pkl")
    whole = (folder / "c.pkl").read_bytes()
    for length in 0, 1, *random.Random(0).sample(range(len(whole)), 10):
        (folder / "c.pkl").write_bytes(whole[:length])
        assert "damaged or cut short" in refusal("solve tai12a --controller c.pkl")
