"""The default fusion, on usage as it really is: mostly zeros, with ties, and on many services."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import ask
from scipy import stats

import duckfuse
from duckfuse import DataError, Users
from duckfuse.fusion import elliptical

PEOPLE = 100_000


@pytest.fixture(scope="module")
def visits():
    """People who try one service tend to try all, but the heavy users of A have no time for the others."""
    rng = np.random.default_rng(0)
    curious, loyal = rng.standard_normal((2, PEOPLE, 1))
    tried = curious + 0.7 * rng.standard_normal((PEOPLE, 4)) > [0.4, 0.6, 0.8, 1.0]
    amounts = 1 + rng.poisson(np.exp(1 + loyal * [1, -1, -0.5, -0.5]))
    return pd.DataFrame(tried * amounts, columns=list("ABCD"))


def fuse(con, everyone, panel, **options):
    return duckfuse.fuse(con, panel, dict(everyone.items()), population=len(everyone), **options)


def pair_error(con, everyone):
    """RMSE in people, over 16 pairs of thresholds."""
    errors = [
        ask(con, "overlap('A', ?, 'B', ?)", a, b) - everyone.eval(f"A >= {a} and B >= {b}").sum()
        for a in (1, 3, 6, 12)
        for b in (1, 3, 6, 12)
    ]
    return np.sqrt(np.mean(np.square(errors)))


def test_the_default_is_far_closer_than_the_gaussian_copula(con, visits):
    two = visits[["A", "B"]]
    fuse(con, two, two.head(5_000), family="gaussian")
    published = pair_error(con, two)
    assert fuse(con, two, two.head(5_000)).family == "flexible"
    assert pair_error(con, two) < published / 5


def test_a_panel_that_favours_heavy_users_does_no_harm(con, visits):
    two = visits[["A", "B"]]
    keenness = (1 + 2 * (two["A"] > 3)) * (1 + 2 * (two["B"] > 0))
    panel = two.sample(5_000, replace=True, weights=keenness, random_state=0)
    _, b = fuse(con, two, panel).comparisons
    assert (b.panel_share, b.log_share) == pytest.approx([(panel["B"] > 0).mean(), (two["B"] > 0).mean()])
    assert pair_error(con, two) < 0.003 * PEOPLE


def test_weights_undo_a_bias_that_margins_cannot(con, visits):
    two = visits[["A", "B"]]
    keenness = 1 + 4 * (two > 0).all(axis=1)
    panel = two.assign(w=7 / keenness).sample(5_000, replace=True, weights=keenness, random_state=0)
    fuse(con, two, panel)
    unweighted = pair_error(con, two)
    summary = fuse(con, two, Users(panel, weight="w"))
    assert pair_error(con, two) < unweighted / 4
    assert summary.effective_panellists == pytest.approx(panel["w"].sum() ** 2 / (panel["w"] ** 2).sum())


def test_a_counted_row_is_that_row_repeated(con, visits):
    two = visits[["A", "B"]]
    fuse(con, two, two.head(500))
    expected = ask(con, "overlap(2, 3)")
    fuse(con, two, Users(two.head(500).value_counts().reset_index(name="n"), count="n"))
    assert ask(con, "overlap(2, 3)") == expected


def test_four_services_make_one_consistent_model(con, visits):
    fuse(con, visits, visits.head(5_000))
    for names in [*combinations("ABCD", 3), "ABCD"]:
        exact = visits[list(names)].any(axis=1).sum()
        assert ask(con, "fused_uu_union(?)", list(names)) == pytest.approx(exact, rel=0.02)
    for condition in ("A>0", "B>=3", "C>3", "D<=7"):
        assert ask(con, "fused_uu_union(?)", condition) == pytest.approx(visits.eval(condition).sum())
    assert ask(con, "fused_uu(any_of := ['C'], none_of := ['A', 'B'])") == pytest.approx(
        ask(con, "fused_uu_union('A, B, C') - fused_uu_union('A, B')"), abs=1e-9 * PEOPLE
    )
    assert pair_error(con, visits) < 0.003 * PEOPLE
    assert ask(con, "count(*) FROM fused_uu_copula") == 6


def test_three_gaussian_services_match_the_normal_distribution(con):
    rng = np.random.default_rng(0)
    rho = [[1, 0.6, 0.3], [0.6, 1, -0.2], [0.3, -0.2, 1]]
    hours = pd.DataFrame(np.exp(rng.multivariate_normal([0, 0, 0], rho, PEOPLE)), columns=list("ABC"))
    fuse(con, hours, hours.head(20_000), family="gaussian")
    expected = stats.multivariate_normal(cov=rho).cdf(-np.log([1, 2, 0.5]))
    assert ask(con, "fused_uu_intersect('A>=1, B>=2, C>=0.5')") / PEOPLE == pytest.approx(expected, abs=0.003)


def test_thirteen_services_are_refused(con):
    with pytest.raises(duckfuse.OptionError, match="the limit is 12"):
        duckfuse.fuse(con, "unread.csv", {f"s{number}": [1] for number in range(13)}, population=10)


def test_the_t_copula_matches_reference_values(public_data):
    for x, y, rho, df, cdf in pd.read_csv(public_data / "bvt" / "reference.csv").itertuples(index=False):
        shares = stats.t.cdf([x, y], df)
        assert elliptical.t_overlap(*shares, rho, df) == pytest.approx(cdf, abs=1e-6)


def test_the_t_family_finds_heavy_tails(con):
    scores = stats.multivariate_t(shape=[[1, 0.5], [0.5, 1]], df=4).rvs(PEOPLE, random_state=0)
    hours = pd.DataFrame(100 * stats.t.cdf(scores, 4), columns=["A", "B"])
    [pair] = fuse(con, hours, hours.head(5_000), family="t").dependences
    assert (pair.rho, pair.df) == pytest.approx((0.5, 4), rel=0.25)
    assert ask(con, "overlap(99, 99)") == pytest.approx((hours >= 99).all(axis=1).sum(), rel=0.2)


@pytest.mark.parametrize(("sign", "bound"), [(1, 0.5), (-1, 0)])
def test_identical_and_opposite_columns_come_near_their_bounds(con, sign, bound):
    hours = pd.DataFrame({"A": np.random.default_rng(0).lognormal(size=5_000)}).eval(f"B = A ** {sign}")
    fuse(con, hours, hours.head(300))
    assert ask(con, "overlap(?, ?)", *hours.median()) / len(hours) == pytest.approx(bound, abs=0.02)


def test_the_overlap_never_exceeds_a_tiny_service(con, visits):
    two = visits[["A"]].assign(B=(np.arange(PEOPLE) < 6) * 2)
    fuse(con, two, two.head(1_000))
    answer = ask(con, "fused_uu_interval(all_of := ['A', 'B'])")
    assert 0 == answer["min"] <= answer["low"] <= answer["uu"] <= answer["high"] <= answer["max"] == 6


def test_intervals_cover_the_truth_and_narrow_as_the_panel_grows(con, visits):
    two, widths = visits[["A", "B"]], []
    of_a, of_b, exact = (two.eval(each).sum() for each in ("A >= 2", "B >= 2", "A >= 2 and B >= 2"))
    for size in (100, 10_000):
        fuse(con, two, two.head(size))
        answer = ask(con, "fused_uu_interval(all_of := ['A>=2', 'B>=2'])")
        assert (answer["min"], answer["max"]) == pytest.approx((0, min(of_a, of_b)))
        assert answer["low"] < exact < answer["high"]
        widths.append(answer["high"] - answer["low"])
    assert 5 < widths[0] / widths[1] < 20


def test_a_panel_of_everyone_claims_no_exactness(con, visits):
    two = visits[["A", "B"]].head(5_000)
    fuse(con, two, two)
    answer = ask(con, "fused_uu_interval(all_of := ['A>=3', 'B>=3'])")
    assert answer["low"] < two.eval("A >= 3 and B >= 3").sum() < answer["high"]


@pytest.mark.parametrize("factor", [60, 1 / 60, 7])
def test_a_panel_in_another_unit_is_refused(con, visits, factor):
    two = visits[["A", "B"]]
    with pytest.raises(DataError, match="log of A seem to be in different units"):
        fuse(con, two, two.head(1_000) * factor)


def test_ranks_need_no_common_unit(con, visits):
    two = visits[["A", "B"]]
    fuse(con, two, two.head(1_000), family="gaussian")
    expected = ask(con, "overlap(2, 3)")
    fuse(con, two, two.head(1_000) * 60, family="gaussian")
    assert ask(con, "overlap(2, 3)") == pytest.approx(expected)


def test_a_panel_of_yes_and_no_cannot_place_amounts(con, visits):
    two = visits[["A", "B"]]
    with pytest.raises(DataError, match="different units"):
        fuse(con, two, two.head(1_000) > 0)
