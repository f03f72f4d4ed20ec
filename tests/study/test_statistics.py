import math
from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from neuhh.study.corrections import bergmann_hommel, holm
from neuhh.study.intervals import mean_of_groups
from neuhh.study.statistics import compare_classes, compare_ranks, compare_samples

# García and Herrera's (2008) five classifiers on 30 data sets, as printed in the manual of the R
# package scmamp (rdrr.io/cran/scmamp/man/): the differences in mean rank from C4.5 are on the page
# of `nemenyiTest`, and the raw p-values of the ten pairs on that of `friedmanPost`.
RANK_DIFFERENCES = [0, 1.15, 0.1, 2.233333, 1.0166667]
RAW_P = np.array(
    [
        *(4.848763e-03, 8.064959e-01, 4.486991e-08, 1.276301e-02, 1.011233e-02),
        *(7.963489e-03, 0.743971478, 1.736118e-07, 2.474467e-02, 2.880485e-03),
    ]
)
# Made-up rows with those mean ranks, which are all that the pairwise tests read.
RANKS = np.repeat(
    [
        [1, 2, 3, 4, 5],
        [1, 4, 2, 5, 3],
        [2, 3, 4, 5, 1],
        [3, 4, 1, 5, 2],
        [4, 5, 1, 2, 3],
        [4, 5, 1, 3, 2],
        [1, 4.5, 2, 3, 4.5],
    ],
    [11, 1, 4, 10, 1, 2, 1],
    axis=0,
)


def test_kruskal_wallis_on_hollander_and_wolfes_example():
    """The mucociliary data of R's `kruskal.test` page: chi-squared = 0.77143, p = 0.68."""
    samples = [[2.9, 3.0, 2.5, 2.6, 3.2], [3.8, 2.7, 4.0, 2.4], [2.8, 3.4, 3.7, 2.2, 2.0]]
    test = compare_samples(samples, control=2)
    assert stats.chi2.isf(test.p_value, 2) == pytest.approx(0.77143, abs=1e-5)
    assert not test.worse.any()


def test_dunn_against_a_control_by_hand():
    """Ranks 1-8, 9-16 and 17-24: a difference in mean rank has variance 24 * 25 / 12 / 4."""
    test = compare_samples([range(8, 16), range(8), range(16, 24)], control=1)
    near, far = (2 * stats.norm.sf(difference / math.sqrt(12.5)) for difference in (8, 16))
    np.testing.assert_allclose(test.against_control, [near, 1, 2 * far])
    assert test.worse.tolist() == [True, False, True]


def test_a_sample_that_ranks_ahead_of_the_control_is_not_worse():
    test = compare_samples([[5] * 10, [1] * 9 + [1000]], control=0)
    assert test.p_value < 0.01
    assert not test.worse.any()


def test_pairs_of_garcia_and_herreras_example():
    test = compare_ranks(RANKS)
    np.testing.assert_allclose(test.mean_ranks - test.mean_ranks[0], RANK_DIFFERENCES, atol=1e-6)
    # By hand: each raw p-value times the most equalities that can hold with it, among pairs of
    # larger p. One product falls below that of a smaller p-value, and is raised to it.
    expected = np.minimum(RAW_P * [6, 2, 10, 3, 3, 4, 2, 6, 1, 4], 1)
    expected[4], expected[8] = expected[5], expected[3]
    np.testing.assert_allclose(test.pairwise[np.triu_indices(5, 1)], expected, rtol=1e-5)
    assert (test.correction, test.differ.sum()) == ("Bergmann-Hommel", 2 * 8)


@pytest.mark.parametrize(("methods", "seed"), list(product([3, 4, 5], range(3))))
def test_bergmann_hommel_matches_its_definition(methods, seed):
    """A pair stands if some set of equalities that could be the true ones passes Bonferroni."""
    pairs = list(combinations(range(methods), 2))
    raw = np.random.default_rng(seed).random(len(pairs)) ** 4
    possible = {
        tuple(at for at, (one, other) in enumerate(pairs) if means[one] == means[other])
        for means in product(range(methods), repeat=methods)
    } - {()}
    for alpha in 0.01, 0.05, 0.2, 0.6:
        stand = {at for each in possible if min(raw[[*each]]) > alpha / len(each) for at in each}
        assert (bergmann_hommel(raw, methods) > alpha).tolist() == list(
            raw >= min(raw[[*stand]], default=2)
        )


def test_holm_by_hand():
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.6, 0.03])), [0.09, 0.04, 0.6, 0.09])


def test_ten_methods_get_holm():
    assert compare_ranks(np.tile(np.arange(10), (6, 1))).correction == "Holm"


@pytest.mark.parametrize("value", [0, 7.1, math.inf])
def test_equal_costs_differ_in_nothing_at_the_sizes_where_scipy_says_they_do(value):
    for methods, runs in (5, 5), (4, 10), (2, 30):
        assert compare_samples([[value] * runs] * methods, 0).p_value == 1
    for instances, methods in (21, 5), (11, 6), (30, 2):
        test = compare_ranks(np.full((instances, methods), value))
        assert (test.p_value, test.pairwise.min(), test.differ.any()) == (1, 1, False)


@pytest.mark.parametrize(
    ("samples", "chance"),
    [
        ([[1, 1, 1], [2, 2, 2]], 0.1),
        ([[1, 2, 3], [4, 5, 6]], 0.1),
        ([[0] * 10, [0] * 6 + [1] * 4], 0.087),
    ],
)
def test_few_or_tied_runs_are_not_significant_though_chi_squared_says_so(samples, chance):
    assert stats.kruskal(*samples).pvalue < 0.05
    test = compare_samples(samples, 0)
    assert test.p_value == pytest.approx(chance, abs=0.015)
    assert not test.worse.any()


def test_two_tied_instances_are_not_significant_though_chi_squared_says_so():
    scores = np.tile([0] * 9 + [1], (2, 1))
    assert stats.friedmanchisquare(*scores.T).pvalue < 0.05
    assert compare_ranks(scores).p_value == pytest.approx(0.1, abs=0.015)


@pytest.mark.parametrize(("wins", "p_value"), [(5, 0.0625), (6, 0.03125)])
def test_two_methods_get_the_exact_sign_test_in_which_ties_do_not_count(wins, p_value):
    test = compare_ranks(np.array([[1, 2]] * wins + [[3, 3]] * 4))
    assert test.p_value == pytest.approx(p_value)
    assert test.differ[0, 1] == (wins == 6)


def test_intervals_match_scipys_t_tests():
    first, second = [1.0, 2.5, 2.0, 4.0], [7.0, 3.0, 12.0]
    mean, margin = mean_of_groups([first])
    expected = stats.ttest_1samp(first, 0).confidence_interval()
    np.testing.assert_allclose([mean - margin, mean + margin], expected)
    mean, margin = mean_of_groups([first, second])
    welch = stats.ttest_ind(first, -np.array(second), equal_var=False).confidence_interval()
    np.testing.assert_allclose([2 * (mean - margin), 2 * (mean + margin)], welch)


@pytest.mark.parametrize("groups", [[[3]], [[3, 3]], [[1, 5], [3]], [[2, 2], [4, 4]]])
def test_no_interval_without_a_spread(groups):
    assert mean_of_groups(groups) == (3, None)


def test_the_class_test_is_exact_for_few_rows():
    classes = [*"aabbcc"]
    scores = np.not_equal.outer(classes, classes).astype(float)
    np.fill_diagonal(scores, np.nan)
    assert compare_classes(scores, classes, classes) == pytest.approx((0, 1, 1 / 90, 1 / 90))
    assert compare_classes(1 - scores, classes, classes).p_value == 1
    assert compare_classes(scores[::2, ::2], classes[::2], classes[::2]) is None


def test_rows_that_favour_a_class_by_luck_do_not_fool_the_class_test():
    """Shuffling cells instead of rows would count each lucky row five times."""
    rng, rows = np.random.default_rng(0), [*"aabbc"]
    columns = np.repeat([*"abc"], 5)
    lucks = (np.repeat(rng.random((5, 3)), 5, axis=1) for _ in range(100))
    assert sum(compare_classes(luck, rows, columns).p_value < 0.05 for luck in lucks) <= 8
