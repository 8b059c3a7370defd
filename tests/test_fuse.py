import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import ask
from scipy import stats

import duckfuse
from duckfuse import Events, Users, simulate
from duckfuse.fusion import elliptical

PEOPLE = 100_000


@pytest.fixture(scope="module")
def usage():
    return simulate.usage(PEOPLE, np.random.default_rng(0))[["A", "B"]]


def fuse(con, usage, panel=None, **options):
    panel = usage.head(1_000) if panel is None else panel
    return duckfuse.fuse(
        con, panel, dict(usage.items()), **{"population": len(usage), "family": "gaussian", **options}
    )


def overlaps(con, x, y):
    thresholds = pd.DataFrame({"x": x, "y": y})
    return con.from_df(thresholds).select("overlap(x, y)").df().iloc[:, 0].to_numpy()


def at_least(amounts, thresholds):
    return len(amounts) - np.searchsorted(np.sort(amounts), thresholds)


def test_the_closed_form_matches_reference_values(public_data):
    for x, y, rho, cdf in pd.read_csv(public_data / "bvn" / "reference.csv").itertuples(index=False):
        assert elliptical.gaussian_overlap(stats.norm.cdf(x), stats.norm.cdf(y), rho) == pytest.approx(
            cdf, abs=1e-12
        )


@pytest.mark.parametrize("rho", [-0.9, 0.0, 0.5])
def test_the_closed_form_matches_scipy(rho):
    shares = np.array([(0.5, 0.5), (0.5, 0.1), (0.01, 0.97), (0.8, 0.7)])
    expected = stats.multivariate_normal(cov=[[1, rho], [rho, 1]]).cdf(stats.norm.ppf(shares))
    assert elliptical.gaussian_overlap(*shares.T, rho) == pytest.approx(expected, abs=1e-5)


def test_rho_is_the_correlation_of_normal_scores_with_ties_at_their_mean_rank(con, usage):
    panel = usage.head(500).round()
    scores = stats.norm.ppf(panel.rank() / 501)
    assert fuse(con, usage.round(), panel).rho == pytest.approx(np.corrcoef(scores.T)[0, 1])
    assert ask(con, "(family, service_x, service_y) FROM fused_uu_copula") == ("gaussian", "A", "B")


@pytest.mark.parametrize("rho", [-0.99, -0.5, 0.0, 0.5, 0.95, 0.999])
def test_overlap_stays_within_two_hundredths_of_a_point_of_the_copula(con, usage, rho):
    rng = np.random.default_rng(1)
    panel = pd.DataFrame(
        np.exp(rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], 1_000)), columns=["A", "B"]
    )
    fitted = fuse(con, usage, panel).rho
    x_share = rng.random(400)
    # Half lie along the ridge of the copula, where its error is largest.
    y_share = np.where(np.arange(400) % 2, rng.random(400), x_share if rho > 0 else 1 - x_share)
    x, y = usage["A"].quantile(1 - x_share).to_numpy(), usage["B"].quantile(1 - y_share).to_numpy()
    expected = elliptical.gaussian_overlap(
        at_least(usage["A"], x) / PEOPLE, at_least(usage["B"], y) / PEOPLE, fitted
    )
    assert overlaps(con, x, y) / PEOPLE == pytest.approx(expected, abs=2e-4)


def test_margins_of_many_amounts_are_close_everywhere_and_exact_at_round_numbers(con, usage):
    fuse(con, usage)
    anywhere = np.random.default_rng(0).lognormal(0.5, 1.5, 1_000)
    assert overlaps(con, 0, anywhere) == pytest.approx(at_least(usage["B"], anywhere), abs=1e-4 * PEOPLE)
    round_numbers = [0.1, 0.3, 0.75, 1, 2.5, 5, 10, 24, 100]
    assert overlaps(con, round_numbers, 0) == pytest.approx(at_least(usage["A"], round_numbers), abs=1e-3)


def test_amounts_that_crowd_together_keep_their_margin(con, usage):
    crowded = usage.assign(A=1_000 + usage["A"] / 1_000, B=1_000 + usage["B"].rank() % 1_500 / 1e5)
    fuse(con, crowded)
    a, b = (crowded[service].head(300) for service in "AB")
    assert overlaps(con, a, 0) == pytest.approx(at_least(crowded["A"], a), abs=1e-4 * PEOPLE)
    assert overlaps(con, 0, b) == pytest.approx(at_least(crowded["B"], b), abs=1e-3)


@pytest.mark.parametrize("others", ["whole numbers", "continuous"])
def test_zeros_and_ties_are_exact(con, usage, others):
    rng = np.random.default_rng(0)
    tied = (usage.round() if others == "whole numbers" else usage).where(rng.random(usage.shape) < 0.3, 0)
    tied = tied.mask(rng.random(usage.shape) < 0.05, 3.14159)
    fuse(con, tied)
    for condition in ("A>0", "A>=3.14159", "A>3.14159", "B>=2", "B>2", "B<=2", "B<1", "A>=0"):
        assert ask(con, "fused_uu_union([?])", condition) == pytest.approx(
            tied.eval(condition).sum(), abs=1e-3
        )


def test_people_missing_from_a_log_used_it_for_0(con, usage):
    duckfuse.fuse(con, usage.head(500), {"A": usage["A"], "B": usage["B"].head(20)}, population=2 * PEOPLE)
    assert ask(con, "[fused_uu_population(), fused_uu_union('A'), fused_uu_union('B<=0')]") == pytest.approx(
        [2 * PEOPLE, PEOPLE, 2 * PEOPLE - 20]
    )
    assert 0 < ask(con, "fused_uu_intersect('A,B')") <= 20
    assert ask(con, "[overlap(1e6, 0), overlap(0, 1e6), overlap('inf', 0)]") == [0, 0, 0]


@pytest.mark.parametrize(("sign", "bound"), [(1, 0.5), (-1, 0)])
def test_identical_and_opposite_panel_columns_reach_their_bounds(con, usage, sign, bound):
    panel = usage.head(300).assign(B=lambda panel: panel["A"] ** sign)
    fuse(con, usage, panel)
    assert ask(con, "overlap(?, ?)", *usage.median()) / PEOPLE == pytest.approx(bound, abs=0.002)


def test_independence_multiplies_the_margins(con, usage):
    fuse(con, usage, family="independence")
    assert ask(con, "overlap(5, 2)") == pytest.approx((usage["A"] >= 5).sum() * (usage["B"] >= 2).mean())


def test_services_are_ordered_as_their_logs_were_given(con, usage):
    assert fuse(con, usage[["B", "A"]], usage.head(100)).services == ("B", "A")
    assert ask(con, "overlap(5, 0)") == pytest.approx((usage["B"] >= 5).sum())


PANEL = pd.DataFrame({"A": [1, 2, 3], "B": [1, 3, 2]})
VIEWS = pd.DataFrame({"uid": [1] * 10 + [2, 2, 3], "hours": [0.1] * 10 + [0.5, 0.25, 4]})
HOURS = [1, 0.75, 4]


@pytest.mark.parametrize(
    ("log", "amounts"),
    [
        (HOURS, HOURS),
        (np.array(HOURS), HOURS),
        (pl.Series(HOURS, dtype=pl.Float64), HOURS),
        (np.array([0.7], dtype=np.float32), [0.7]),
        (pd.DataFrame({"user_id": [1, 2, 3], "hours": HOURS}), HOURS),
        (pd.DataFrame({"A": HOURS, "B": 9}), HOURS),
        (Users(pd.DataFrame({"x": 9, "y": HOURS}), genres=["y"]), HOURS),
        (Events(VIEWS, user="uid", amount="hours"), HOURS),
        (Events(VIEWS, user="uid", amount="none"), [10, 2, 1]),
        (Events(VIEWS[["uid"]], user="uid"), [10, 2, 1]),
        ([0, 0], []),
    ],
)
def test_kinds_of_log(con, log, amounts):
    duckfuse.fuse(con, PANEL, {"A": log, "B": [1, 2]}, population=10, family="gaussian")
    thresholds = [*amounts, 0.01, 99]
    assert overlaps(con, thresholds, 0) == pytest.approx(at_least(amounts, thresholds))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"population": None}, "--population is required"),
        ({"population": 2}, "3 users, more than the --population of 2"),
        ({"family": "clayton"}, "--family"),
        ({"logs": {"A": HOURS}}, "two services"),
        ({"logs": {"A": HOURS, "a": HOURS}}, "occurs twice"),
        ({"logs": {"A": HOURS, "C": HOURS}}, "The panel: there is no column 'C'"),
        ({"logs": {"A": HOURS, "B": [1, -2]}}, "The log of B.*such as '-2'"),
        ({"logs": {"A": HOURS, "B": VIEWS}}, "more than one row"),
        ({"logs": {"A": HOURS, "B": VIEWS[["uid"]]}}, "--user"),
        ({"logs": {"A": HOURS, "B": VIEWS.assign(minutes=1)}}, "--amount"),
        ({"logs": {"A": HOURS, "B": Events(VIEWS, user="uid")}}, "--amount"),
        ({"panel": PANEL.assign(B=1)}, "do not differ in 'B'"),
        ({"panel": PANEL.assign(B=[0, 1, None])}, "--blank"),
    ],
)
def test_bad_input_gets_a_message(con, changes, message):
    with pytest.raises(duckfuse.DuckfuseError, match=message):
        duckfuse.fuse(con, **{"panel": PANEL, "logs": {"A": HOURS, "B": HOURS}, "population": 10, **changes})
