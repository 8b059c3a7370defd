import numpy as np
import pandas as pd
import pytest
from helpers import ask

import duckfuse

RNG = np.random.default_rng(0)
VISITS = pd.DataFrame(RNG.poisson(RNG.gamma(0.5, 4, (5_000, 1)), (5_000, 2)), columns=["A", "B"])
PANEL = VISITS.head(500)


def histogram(service):
    counts = VISITS[service].value_counts()
    return pd.DataFrame({"name": service, "amount": counts.index, "users": counts.to_numpy()})


def bands(service, edges):
    users, _ = np.histogram(VISITS[service], [*edges, np.inf])
    return pd.DataFrame({"name": service, "amount": edges, "below": [*edges[1:], None], "users": users})


def fuse(con, margins, logs=None):
    return duckfuse.fuse(con, PANEL, logs, margins=margins, population=len(VISITS))


@pytest.mark.parametrize(
    ("margins", "logs"),
    [
        (pd.concat([histogram("B"), histogram("A")]), None),
        ([histogram("A"), histogram("B").query("amount > 0")], None),
        (histogram("B").rename(columns=str.upper), {"A": VISITS["A"]}),
    ],
)
def test_a_histogram_gives_the_model_that_its_log_gives(con, margins, logs):
    fuse(con, None, dict(VISITS.items()))
    expected = ask(con, "[overlap(1, 1), overlap(2, 5), overlap(7.5, 0)]")
    fuse(con, margins, logs)
    assert ask(con, "[overlap(1, 1), overlap(2, 5), overlap(7.5, 0)]") == pytest.approx(expected)


def test_bands_answer_at_their_edges_and_refuse_in_between(con):
    fuse(con, [bands("A", [1, 3, 10]), histogram("B")])
    for condition in ("A>0", "A>=1", "A>=3", "A<10"):
        assert ask(con, "fused_uu_union(?)", condition) == pytest.approx(VISITS.eval(condition).sum())
    assert ask(con, "overlap(3, 2)") == pytest.approx(VISITS.eval("A >= 3 and B >= 2").sum(), rel=0.1)
    for call in ("overlap(5, 2)", "fused_uu_union('A>3')", "fused_uu_union('A>=11')"):
        with pytest.raises(Exception, match="3, 10"):
            ask(con, call)


def test_a_first_band_from_zero_leaves_any_use_unknown(con):
    fuse(con, [bands("A", [0, 3, 10]), histogram("B")])
    assert ask(con, "fused_uu_union('A<3')") == pytest.approx((VISITS["A"] < 3).sum())
    with pytest.raises(Exception, match="3, 10"):
        ask(con, "fused_uu_union('A')")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (histogram("A").drop(columns="users"), "no column 'users'"),
        (histogram("A").eval("users = users * 3"), "more than the --population"),
        (histogram("A").eval("users = users / 5000"), "not shares"),
        (histogram("A").eval("users = -users"), "amounts of 0 or more"),
        (pd.concat([histogram("A").head(3)] * 2), "several rows for one amount"),
        (histogram("B").assign(name="b"), "occurs twice"),
        (bands("A", [1, 3, 10]).assign(below=[4, 10, None]), "from 1 to below 4"),
    ],
)
def test_impossible_histograms_get_a_message(con, rows, message):
    with pytest.raises(duckfuse.DuckfuseError, match=message):
        fuse(con, rows, {"B": VISITS["B"]})
