"""Each selector, step by step, against the paper's formulas."""

import numpy as np
import pytest

from neuhh.policies.selectors import DMAB, DQN, FRRMAB
from neuhh.policies.selectors.perceptron import backward, forward, new_activations, new_perceptron
from tests.selectors.formulas import PlainDMAB, PlainDQN, PlainFRRMAB, layer_values
from tests.selectors.scripted import Scripted

ARMS = 5


def paper_problem(steps):
    """Gains of both signs that fade, with a drought that empties the window of rewards."""
    rng = np.random.default_rng(1)
    gains = rng.normal(np.linspace(-1, 1, ARMS), 2, (steps, ARMS)) * 2000
    gains *= np.linspace(1, 0.1, steps)[:, None] ** 2
    gains[steps // 2 : steps // 2 + 120] = -1
    return Scripted(gains, paper_protocol=True)


def replay(problem, pulled, plain, least_reward=0):
    """Return what the plain selector would choose after each of the same pulls."""
    cost, choices = problem.start, []
    for gains, arm in zip(problem.gains, pulled, strict=True):
        choices.append(plain.choose())
        after = cost - gains[arm]
        plain.learn(arm, max(least_reward, (cost - after) / max(cost, after)))
        cost = after
    return choices


@pytest.mark.parametrize("constants", [{}, {"scale": 0.002, "slack": 1e-4, "threshold": 0.01}])
def test_dmab(constants):
    problem, plain = paper_problem(500), PlainDMAB(ARMS, **constants)
    pulled = problem.play(DMAB(**constants))
    assert pulled == replay(problem, pulled, plain)
    assert plain.restarts > 1 if constants else plain.restarts == 0


@pytest.mark.parametrize("constants", [{}, {"scale": 0.3, "window": 20, "decay": 0.5}])
def test_frrmab(constants):
    problem = paper_problem(500)
    pulled = problem.play(FRRMAB(**constants))
    assert pulled == replay(problem, pulled, PlainFRRMAB(ARMS, **constants))


class WatchedDQN(DQN):
    def start(self, arms, constants):
        agent = super().start(arms, constants)
        self.weights = agent.state.network.weights
        self.first_weights = self.weights.copy()
        return agent


@pytest.mark.parametrize("penalty", [0, 1])
@pytest.mark.parametrize(("epsilon", "least", "most"), [(0, 0, 0), (0.5, 0.3, 0.5)])
def test_dqn(epsilon, least, most, penalty):
    """It strays from the greedy arm as often as epsilon says, and ends on the same weights."""
    problem, selector = paper_problem(300), WatchedDQN(epsilon=epsilon, penalty=penalty)
    pulled = problem.play(selector)
    plain = PlainDQN(selector.first_weights, ARMS)
    assert least <= np.mean(np.array(pulled) != replay(problem, pulled, plain, -penalty)) <= most
    assert np.abs(selector.weights - selector.first_weights).max() > 0.02
    np.testing.assert_allclose(selector.weights, plain.weights, atol=2e-4)


@pytest.mark.parametrize("sizes", [[3, 30, 20, 3], [40, 7, 9, 40], [1, 4, 4, 1]])
def test_the_gradient_matches_finite_differences(sizes):
    network, activations = new_perceptron(sizes, 0.001, seed=3), new_activations(sizes)
    activations[0, : sizes[0]] = np.random.default_rng(0).random(sizes[0])
    forward(network, activations)
    backward(network, activations, sizes[-1] - 1, 2.5)

    def loss(weights):
        return (layer_values(weights, sizes, activations[0, : sizes[0]])[-1][-1] - 2.5) ** 2 / 2

    nudges = 1e-6 * np.eye(len(network.weights))
    slopes = [
        (loss(network.weights + each) - loss(network.weights - each)) / 2e-6 for each in nudges
    ]
    assert np.count_nonzero(network.gradient[: sizes[1]]) > 0
    np.testing.assert_allclose(network.gradient, slopes, atol=1e-5)
