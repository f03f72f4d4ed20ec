"""`dqn`: a deep Q-network that learns during the run, as in Dantas et al. 2021, section 2.3."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from neuhh.policies.selectors.arms import Arms, improvement_rate, needs_arm, pull, reward
from neuhh.policies.selectors.perceptron import (
    Perceptron,
    adam_step,
    backward,
    forward,
    new_activations,
    new_perceptron,
)
from neuhh.policies.selectors.selector import REWARD_CONSTANTS, Constant, Selector
from neuhh.policies.selectors.window import WINDOW, Window, new_window, slide
from neuhh.search.arrays import Reals
from neuhh.search.compiling import kernel
from neuhh.search.policy import Agent
from neuhh.search.randomness import below, uniform
from neuhh.search.run import spend
from neuhh.search.structs import Struct

_TICKS_PER_WEIGHT = 1.2


class QLearner(Struct):
    arms: Arms
    window: Window
    network: Perceptron
    discount: float
    epsilon: float
    penalty: float
    present: Reals  # the pass that chose the last arm
    following: Reals  # the pass on the state that it led to
    mean: Reals  # by arm, over the window


@kernel
def _best_arm(activations: Reals, count: int) -> int:
    best = 0
    for arm in range(count):
        if activations[-1, arm] > activations[-1, best]:
            best = arm
    return best


@kernel
def _observe(learner: QLearner, activations: Reals) -> None:
    """Run the network on the state: each arm's mean reward in the window, scaled to [0, 1]."""
    window, mean = learner.window, learner.mean
    low, high = np.inf, 0.0
    for arm in range(len(mean)):
        mean[arm] = window.total[arm] / max(window.pulls[arm], 1)
        low, high = min(low, mean[arm]), max(high, mean[arm])
    for arm in range(len(mean)):
        activations[0, arm] = (mean[arm] - low) / (high - low) if high > low else 0.0
    forward(learner.network, activations)


@kernel
def _choose(learner: QLearner, slot: int) -> None:
    arms = learner.arms
    if needs_arm(arms, slot):
        _observe(learner, learner.present)
        if uniform(arms.run) < learner.epsilon:
            pull(arms, slot, below(arms.run, arms.count))
        else:
            pull(arms, slot, _best_arm(learner.present, arms.count))


@kernel
def _learn(learner: QLearner, slot: int) -> None:
    arms, network, following = learner.arms, learner.network, learner.following
    earned = reward(arms, slot)
    slide(learner.window, arms.pulled, earned)
    _observe(learner, following)
    if arms.decoder.population.paper_protocol:
        # Unpunished, it learns to ruin the solution for the reward of mending it.
        earned += learner.penalty * min(improvement_rate(arms), 0.0)
    target = earned + learner.discount * following[-1, _best_arm(following, arms.count)]
    backward(network, learner.present, arms.pulled, target)
    adam_step(network)
    spend(arms.run, _TICKS_PER_WEIGHT * len(network.weights))


class DQN(Selector):
    """Epsilon-greedy Q-learning with one gradient step an action, and no replay."""

    name = "dqn"
    constants: ClassVar = {
        "epsilon": Constant(0.05, "chance of pulling a random arm", high=1),
        "discount": Constant(0.9, "weight of future rewards (gamma)", high=1),
        "learning_rate": Constant(0.001, "step size of Adam", high=1),
        "penalty": Constant(1.0, "weight of a worsening, under the papers' protocol"),
        "window": WINDOW,
        "first_layer": Constant(30, "units in the first hidden layer", 1, 1000),
        "second_layer": Constant(20, "units in the second hidden layer", 1, 1000),
        **REWARD_CONSTANTS,
    }

    def start(self, arms: Arms, constants: Mapping[str, Any]) -> Agent:
        sizes = [arms.count, constants["first_layer"], constants["second_layer"], arms.count]
        # Drawing from the run's own stream would give DQN another first solution than its rivals.
        seed = abs(arms.run.random_state)
        learner = QLearner(
            arms=arms,
            window=new_window(constants["window"], arms.count),
            network=new_perceptron(sizes, constants["learning_rate"], seed),
            discount=constants["discount"],
            epsilon=constants["epsilon"],
            penalty=constants["penalty"],
            present=new_activations(sizes),
            following=new_activations(sizes),
            mean=np.zeros(arms.count),
        )
        return Agent(learner, _choose, _learn)
