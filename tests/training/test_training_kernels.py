"""Each fast kernel against a slow one written from its definition, on awkward inputs."""

from fractions import Fraction
from itertools import combinations
from math import factorial

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import norm

from prs_core.errors import UndefinedStatisticError
from prs_core.progress import silent
from prs_core.training import chunks, network
from prs_core.training.forward import forward_select
from prs_core.training.hardy_weinberg import hardy_weinberg_p
from prs_core.training.kinship import Relatives, find_relatives, people_to_drop
from prs_core.training.linkage import keep_unlinked, linked_pairs, reach_within
from prs_core.training.logistic import fit_logistic, with_intercept
from prs_core.training.penalised import PenalisedPath
from prs_core.training.scan import Scan, fit_null, scan, scan_chunk, scan_dosages
from prs_core.training.trees.search import adaptive_search
from tests.training.reference import InMemory

SEEDS = st.integers(0, 10_000)
CASE_SHARES = st.sampled_from([0.08, 0.3, 0.5, 0.9])


def study(seed, variants=12, people=400, case_share=0.5, effect=0.8):
    """Correlated variants, rare ones among them, with two covariates."""
    random = np.random.default_rng(seed)
    frequency = random.uniform(0.02, 0.6, (variants, 1))
    dosages = random.binomial(2, frequency, (variants, people)).astype(np.float32)
    for variant in range(1, variants, 3):
        copied = random.random(people) < 0.7
        dosages[variant, copied] = dosages[variant - 1, copied]
    covariates = random.normal(size=(2, people))
    log_odds = random.normal(0, effect, 4) @ dosages[:4] + 0.5 * covariates[0]
    log_odds += np.log(case_share / (1 - case_share)) - log_odds.mean()
    return dosages, covariates, (random.random(people) < expit(log_odds)).astype(float)


@given(st.tuples(*[st.integers(0, 40)] * 3))
def test_hardy_weinberg_against_exact_fractions(counts):
    people, rare = sum(counts), counts[1] + 2 * min(counts[0], counts[2])
    weights = {
        k: Fraction(2**k, factorial(k) * factorial((rare - k) // 2))
        / factorial(people - (rare + k) // 2)
        for k in range(rare % 2, rare + 1, 2)
    }
    tail = sum(weight for weight in weights.values() if weight <= weights[counts[1]])
    expected = float(tail / sum(weights.values()))
    assert hardy_weinberg_p(np.array([counts]))[0] == pytest.approx(expected, rel=1e-9)


@given(SEEDS, st.integers(1, 150), st.integers(2, 70))
@settings(max_examples=12)
def test_kinship_against_its_definition(seed, variants, people):
    random = np.random.default_rng(seed)
    dosages = random.choice([0, 1, 2, np.nan], (variants, people)).astype(np.float32)
    expected = {}
    for first, second in combinations(range(people), 2):
        pair = dosages[:, [first, second]]
        pair = pair[~np.isnan(pair).any(axis=1)].astype(float)
        if fewer := (pair == 1).sum(axis=0).min():
            expected[first, second] = 0.5 - (np.diff(pair) ** 2).sum() / (4 * fewer)
    found = find_relatives(dosages, above=-np.inf)
    pairs = zip(found.first, found.second, strict=True)
    assert dict(zip(pairs, found.kinship, strict=True)) == pytest.approx(expected)


@given(st.sets(st.sampled_from(list(combinations(range(9), 2))), min_size=1), SEEDS)
def test_relatives_are_dropped_by_the_stated_rule(pairs, seed):
    missing = np.random.default_rng(seed).integers(0, 3, 9)
    found = people_to_drop(Relatives(*np.array(sorted(pairs)).T, np.ones(len(pairs))), missing)
    dropped = []
    while pairs:
        degree = np.bincount(np.ravel(list(pairs)), minlength=9)
        dropped.append(np.lexsort([np.arange(9), missing, degree])[-1])
        pairs = {pair for pair in pairs if dropped[-1] not in pair}
    assert found.tolist() == sorted(dropped)


@given(SEEDS, st.sampled_from([5, 200, 1100]))
@settings(max_examples=6)
def test_pruning_against_a_plain_loop(seed, variants):
    random = np.random.default_rng(seed)
    dosages = study(seed, variants)[0]
    at, order = np.sort(random.integers(0, 9 * variants, variants)), random.permutation(variants)
    linked = (np.corrcoef(dosages) ** 2 > 0.3) & (np.abs(at[:, None] - at) <= 12)
    expected = np.zeros(variants, bool)
    for variant in order:
        expected[variant] = not linked[variant, expected].any()
    pairs = linked_pairs(lambda run: dosages[run].copy(), reach_within(at, 12), 0.3)
    assert keep_unlinked(pairs, order).tolist() == expected.tolist()


@given(SEEDS, CASE_SHARES, st.sampled_from([0.5, 2.5]))
def test_scan_against_one_regression_per_variant(seed, case_share, effect):
    dosages, covariates, case = study(seed, case_share=case_share, effect=effect)
    found = scan_dosages(dosages, fit_null(case, covariates))
    for variant, estimate in zip(dosages, found.T, strict=True):
        fit = fit_logistic(with_intercept(covariates, variant.astype(float)), case)
        expected = (np.nan, np.nan) if fit is None else (fit.coefficients[-1], fit.last_se)
        np.testing.assert_allclose(estimate, expected, rtol=1e-4, atol=1e-5)


def test_logistic_fit_against_statsmodels():
    dosages, covariates, case = study(1)
    terms = with_intercept(covariates, dosages.astype(float))
    ours, theirs = fit_logistic(terms, case), sm.Logit(case, terms.T).fit(disp=False)
    np.testing.assert_allclose(ours.coefficients, theirs.params, atol=1e-8)
    assert ours.last_se == pytest.approx(theirs.bse[-1], rel=1e-6)


def test_constant_collinear_and_separated_variants_get_no_weight():
    dosages, covariates, case = study(2)
    covariates[1] = dosages[0]
    only_in_cases = case * (np.arange(len(case)) % 20 == 0)
    awkward = np.vstack([0 * case, 0 * case + 2, dosages[0], only_in_cases, 2 * case])
    found = Scan(*scan_dosages(awkward.astype(np.float32), fit_null(case, covariates)))
    assert np.isnan(found.beta).all()
    assert found.p.tolist() == [1] * 5


def test_covariates_that_give_away_the_outcome_are_refused():
    _, covariates, case = study(3)
    with pytest.raises(UndefinedStatisticError, match="covariates alone"):
        fit_null(case, covariates + 50 * case)


def test_scan_is_the_same_on_any_number_of_threads_and_chunk_by_chunk(monkeypatch):
    dosages, covariates, case = study(4, variants=2500, people=100)
    calls = np.where(np.random.default_rng(0).random(dosages.shape) < 0.02, -1, dosages)
    source, rows, people = InMemory(calls.astype(np.int8)), np.arange(2500), np.arange(100)
    nulls = [fit_null(case, covariates)]
    parts = chunks.split_rows(rows, 100)
    assert len(parts) > 2
    expected = np.dstack([scan_chunk(source, part, people=people, nulls=nulls) for part in parts])
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        (found,) = scan(source, rows, people, nulls, silent)
        np.testing.assert_array_equal([found.beta, found.se], expected[0])


@given(SEEDS, CASE_SHARES, st.sampled_from([1e-3, 0.05, 0.3]))
@settings(max_examples=20)
def test_forward_selection_against_fitting_every_candidate(seed, case_share, threshold):
    dosages, covariates, case = study(seed, case_share=case_share)
    chosen = []
    while True:
        z = np.zeros(len(dosages))
        for candidate in set(range(len(dosages))) - set(chosen):
            terms = with_intercept(covariates, dosages[[*chosen, candidate]].astype(float))
            if fit := fit_logistic(terms, case):
                z[candidate] = abs(fit.coefficients[-1]) / fit.last_se
        if 2 * norm.sf(z.max()) >= threshold:
            break
        chosen.append(int(z.argmax()))
    assert forward_select(dosages, [(case, covariates)], threshold) == chosen


@given(SEEDS, CASE_SHARES, st.booleans(), st.sampled_from([(12, 400), (150, 120)]))
def test_penalised_fits_meet_the_optimality_conditions(seed, case_share, ridge, shape):
    dosages, covariates, case = study(seed, *shape, case_share=case_share)
    dosages[5], dosages[6] = 1, dosages[7]  # a constant and a duplicate
    path = PenalisedPath(dosages, covariates, case, ridge=ridge)
    sd, factor = dosages.std(axis=1, dtype=float), (len(dosages) + 2) / len(dosages)
    for fit in path.fits(list(path.largest_penalty * np.geomspace(1.01, 0.03, 6))):
        residual = case - expit(fit.intercept + fit.covariates @ covariates + fit.weights @ dosages)
        assert np.abs(with_intercept(covariates) @ residual / len(case)).max() < 1e-5
        assert fit.weights[5] == 0
        centred = dosages - dosages.mean(axis=1, dtype=float, keepdims=True)
        gradient = centred @ residual / len(case) / np.where(sd > 0, sd, 1)
        strength = fit.penalty * factor
        if ridge:
            error = np.abs(gradient - strength * fit.weights * sd)
        else:
            slack = strength * (fit.weights == 0)
            error = np.abs(gradient - strength * np.sign(fit.weights)) - slack
        assert error.max() < 1e-5


def test_network_gradients_against_finite_differences():
    random = np.random.default_rng(5)
    inputs, bypass = random.normal(size=(9, 5)), random.normal(size=(9, 2))
    case, masks = random.integers(0, 2, 9), (random.random((3, 9, 4)) > 0.4) / 0.6
    start = network.starting_parameters(5, 4, 2, random)
    parameters = [each + random.normal(0, 0.3, each.shape) for each in start]

    def loss():
        values = inputs
        for layer in range(3):
            values = values @ parameters[2 * layer] + parameters[2 * layer + 1]
            values = np.maximum(values, 0.2 * values) * masks[layer]
        log_odds = values @ parameters[-2] + bypass @ parameters[-1]
        return np.mean(np.logaddexp(0, log_odds) - case * log_odds)

    found = network.gradients(parameters, inputs, bypass, case, masks)
    for parameter, gradient in zip(parameters, found, strict=True):
        for place in np.ndindex(parameter.shape):
            before = loss()
            parameter[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[place], abs=1e-5)
            parameter[place] -= 1e-7


def test_search_swaps_the_ends_and_keeps_the_shortest_best_prefix():
    def rank(features):
        return tuple(sorted(features, reverse=True))

    def judge(features):
        return 9 in features

    # Width 2: the head (5, 6) gives up 5 for the 9 of the tail (1, 9).
    assert adaptive_search((5, 6, 3, 4, 1, 9), rank, judge, [(2, 5)], 100) == (
        (6, 9, 3, 4, 5, 1),
        2,
    )
    assert adaptive_search((5, 9, 3), rank, judge, [(2, 1)], 100) == ((5, 9, 3), 2)


def test_scan_of_rare_variants_in_a_large_unbalanced_study():
    random = np.random.default_rng(6)
    dosages = random.binomial(2, np.geomspace(2e-4, 0.5, 60)[:, None], (60, 10_000))
    dosages[::7] = 2 - dosages[::7]
    covariates = random.normal(size=(3, 10_000))
    covariates[1] += 3 * dosages[-1]
    case = 1.0 * (random.random(10_000) < expit(covariates[0] + 0.5 * dosages[-1] - 3.5))
    found = scan_dosages(dosages.astype(np.float32), fit_null(case, covariates))
    fits = [fit_logistic(with_intercept(covariates, 1.0 * variant), case) for variant in dosages]
    expected = [(fit.coefficients[-1], fit.last_se) if fit else (np.nan, np.nan) for fit in fits]
    assert 0 < fits.count(None) < 15
    np.testing.assert_allclose(found.T, expected, rtol=2e-5, atol=2e-6)
