"""The selectors as Dantas et al. 2021 state them: slow, and sharing nothing with the kernels."""

import math
from itertools import pairwise
from statistics import fmean

import numpy as np


def upper_confidence_choice(qualities, counts, scale):
    if 0 in counts:
        return counts.index(0)
    bounds = [
        quality + scale * math.sqrt(2 * math.log(sum(counts)) / count)
        for quality, count in zip(qualities, counts, strict=True)
    ]
    return bounds.index(max(bounds))


def by_arm(history, arms):
    return [[reward for pulled, reward in history if pulled == arm] for arm in range(arms)]


class PlainDMAB:
    def __init__(self, arms, scale=8, slack=0.15, threshold=105):
        self.arms, self.scale, self.slack, self.threshold = arms, scale, slack, threshold
        self.history, self.sums, self.restarts = [], [0.0], 0

    def choose(self):
        rewards = by_arm(self.history, self.arms)
        means = [fmean(each or [0]) for each in rewards]
        return upper_confidence_choice(means, [len(each) for each in rewards], self.scale)

    def learn(self, arm, reward):
        self.history.append((arm, reward))
        mean = fmean(earned for _, earned in self.history)
        self.sums.append(self.sums[-1] + reward - mean + self.slack)
        if max(self.sums) - self.sums[-1] > self.threshold:
            self.history, self.sums, self.restarts = [], [0.0], self.restarts + 1


class PlainFRRMAB:
    def __init__(self, arms, scale=8, window=100, decay=1):
        self.arms, self.scale, self.window, self.decay = arms, scale, window, decay
        self.history = []

    def choose(self):
        rewards = by_arm(self.history[-self.window :], self.arms)
        totals = [sum(each) for each in rewards]
        descending = sorted(totals, reverse=True)
        decayed = [self.decay ** (descending.index(total) + 1) * total for total in totals]
        shares = [value / (sum(decayed) or 1) for value in decayed]
        return upper_confidence_choice(shares, [len(each) for each in rewards], self.scale)

    def learn(self, arm, reward):
        self.history.append((arm, reward))


def layer_values(weights, sizes, state):
    values, start = [np.array(state, float)], 0
    for inputs, outputs in pairwise(sizes):
        end = start + (inputs + 1) * outputs
        sums = np.append(values[-1], 1) @ weights[start:end].reshape(inputs + 1, outputs)
        values.append(sums if end == len(weights) else np.maximum(sums, 0))
        start = end
    return values


class PlainDQN:
    def __init__(self, weights, arms):
        self.weights, self.arms, self.sizes = weights.astype(float), arms, [arms, 30, 20, arms]
        self.history, self.mean, self.square = [], 0, 0

    def values(self):
        means = np.array([fmean(each or [0]) for each in by_arm(self.history[-100:], self.arms)])
        return layer_values(self.weights, self.sizes, (means - means.min()) / (np.ptp(means) or 1))

    def choose(self):
        return int(self.values()[-1].argmax())

    def learn(self, arm, reward):
        values = self.values()
        self.history.append((arm, max(reward, 0)))
        target = reward + 0.9 * self.values()[-1].max()
        error = np.eye(self.arms)[arm] * (values[-1][arm] - target)
        gradient = np.zeros(0)
        for inputs in reversed(values[:-1]):
            part = np.outer(np.append(inputs, 1), error)
            gradient = np.append(part, gradient)
            layer = self.weights[-len(gradient) :][: part.size].reshape(part.shape)
            error = (layer[:-1] @ error) * (inputs > 0)
        step = len(self.history)
        self.mean = 0.9 * self.mean + 0.1 * gradient
        self.square = 0.999 * self.square + 0.001 * gradient**2
        mean, square = self.mean / (1 - 0.9**step), self.square / (1 - 0.999**step)
        self.weights -= 0.001 * mean / (np.sqrt(square) + 1e-8)
