"""Rank tests on plain numbers. Lower is better, and infinity ranks last."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import scikit_posthocs
from scipy import stats

from neuhh.search.arrays import Flags, Integers, Reals
from neuhh.study.corrections import MAX_BERGMANN_HOMMEL_METHODS, bergmann_hommel, holm

ALPHA = 0.05
_RESAMPLES = 4999
_SMALLEST_RESOLVED = 5 / _RESAMPLES


class SampleTest(NamedTuple):
    """Several methods' runs on one instance. The arrays have an entry for each method."""

    p_value: float  # Kruskal-Wallis
    against_control: Reals  # Dunn's p-values, with Holm's correction
    worse: Flags  # significantly worse than the control


class RankTest(NamedTuple):
    """Several methods across instances. The matrices have an entry for each pair."""

    mean_ranks: Reals
    test: str
    p_value: float
    correction: str
    pairwise: Reals  # corrected p-values
    differ: Flags  # both the overall test and the pair's are significant


def _permuted(data: Sequence[Any], statistic: Callable[..., Any], permuting: str) -> float:
    """Return the chance of so large a statistic: exact where there are few permutations."""
    test = stats.permutation_test(
        data,
        statistic,
        permutation_type=permuting,
        alternative="greater",
        n_resamples=_RESAMPLES,
        batch=500,
        random_state=0,
    )
    return float(test.pvalue)


def _confirmed(p_value: float, ranks: Sequence[Reals], permuting: str) -> float:
    """Check a significant chi-squared p-value by permutation, and return the larger of the two.

    With few runs or many ties the approximation errs: it gives [1, 1, 1] against [2, 2, 2] a
    p-value of 0.025, although chance alone separates them once in ten times.
    """
    if p_value >= ALPHA:
        return p_value

    def separation(*groups: Reals, axis: int) -> Reals:
        return np.sum([group.sum(axis) ** 2 / group.shape[axis] for group in groups], axis=0)

    permuted = _permuted(ranks, separation, permuting)
    return p_value if permuted < _SMALLEST_RESOLVED else max(p_value, permuted)


def compare_samples(samples: Sequence[Sequence[float]], control: int) -> SampleTest:
    """Do the Kruskal-Wallis test, then Dunn's of each sample against the control."""
    pooled = stats.rankdata(np.concatenate(samples))
    against_control = np.ones(len(samples))
    if np.ptp(pooled) == 0:  # scipy answers NaN here, or even p = 0
        return SampleTest(1.0, against_control, against_control < 1)
    ranks = np.split(pooled, np.cumsum([len(sample) for sample in samples])[:-1])
    p_value = _confirmed(float(stats.kruskal(*ranks).pvalue), ranks, "independent")
    others = np.arange(len(samples)) != control
    dunn = scikit_posthocs.posthoc_dunn([list(each) for each in ranks]).to_numpy()
    against_control[others] = holm(dunn[control, others])
    behind = np.array([each.mean() > ranks[control].mean() for each in ranks])
    worse = behind & (against_control < ALPHA) & (p_value < ALPHA)
    return SampleTest(p_value, against_control, worse)


def compare_ranks(scores: Reals) -> RankTest:
    """Test whether methods (columns) rank alike over instances (rows), then test each pair."""
    ranks = stats.rankdata(scores, axis=1)
    methods = ranks.shape[1]
    pairs = np.triu_indices(methods, 1)
    if np.ptp(ranks) == 0:
        p_value = 1.0
    elif methods == 2:  # Friedman's test is then the sign test, which can be done exactly
        wins, losses = (int(np.sum(column == 1)) for column in ranks.T)
        p_value = float(stats.binomtest(wins, wins + losses).pvalue)
    else:
        p_value = _confirmed(float(stats.friedmanchisquare(*ranks.T).pvalue), ranks.T, "samples")
    raw = scikit_posthocs.posthoc_siegel_friedman(ranks).to_numpy()[pairs]
    if methods == 2:
        correction, adjusted = "none", np.array([p_value])
    elif methods <= MAX_BERGMANN_HOMMEL_METHODS:
        correction, adjusted = "Bergmann-Hommel", bergmann_hommel(raw, methods)
    else:
        correction, adjusted = "Holm", holm(raw)
    pairwise = np.ones((methods, methods))
    pairwise[pairs] = pairwise[pairs[::-1]] = adjusted
    test = "The sign test" if methods == 2 else "Friedman's test"
    differ = (pairwise < ALPHA) & (p_value < ALPHA)
    return RankTest(ranks.mean(axis=0), test, p_value, correction, pairwise, differ)


class ClassTest(NamedTuple):
    """Whether rows do better in the columns of their own class than in the others."""

    own: float  # the mean score there
    others: float
    p_value: float
    smallest_p: float  # what so few rows could give at best


def compare_classes(scores: Reals, rows: Sequence[str], columns: Sequence[str]) -> ClassTest | None:
    """Shuffle the rows' classes to see if the diagonal blocks are lower than chance makes them.

    Rows are shuffled, not cells: one lucky row can favour a whole class of columns. NaN cells are
    left out. Returns None if that leaves no cell inside the blocks, or none outside.
    """
    names, classes = np.unique(rows, return_inverse=True)
    matches, known = names[:, None] == np.array(columns), ~np.isnan(scores)

    def means(labels: Integers) -> list[float]:
        sides = matches[labels] & known, ~matches[labels] & known
        return [float(scores[side].mean()) if side.any() else math.nan for side in sides]

    def advantage(labels: Integers) -> float:
        own, others = means(labels)
        return float(np.nan_to_num(others - own))

    own, others = means(classes)
    if len(names) < 2 or math.isnan(own + others):
        return None
    p_value = _permuted([classes], advantage, "pairings")
    alike = math.prod(math.factorial(size) for size in np.bincount(classes))
    return ClassTest(own, others, p_value, alike / math.factorial(len(classes)))
