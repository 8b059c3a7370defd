"""The SQL functions, against hand-worked cases and against listing every possible person."""

import operator
from itertools import combinations, permutations, product

import duckdb
import numpy as np
import pandas as pd
import pytest
from helpers import FIXTURES, ask, sql_cases
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import duckfuse
from duckfuse import store
from duckfuse.model import Dependence, Margin, Model, Provenance, Variable

POPULATION = 1_000.0
COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


@pytest.fixture(scope="module", params=["yes/no kernel", "general kernel"])
def fitted(request):
    viewers = pd.read_csv(FIXTURES / "viewers.csv")
    if request.param == "general kernel":
        viewers["under <18"] = 0
    with duckdb.connect() as con:
        duckfuse.fit(con, duckfuse.Users(viewers, user="user_id"), classes=4)
        yield con


@pytest.mark.parametrize(("query", "expected"), sql_cases())
def test_cases(fitted, query, expected):
    if expected.startswith("error: "):
        with pytest.raises(duckdb.InvalidInputException) as error:
            fitted.execute(query).fetchall()
        assert expected.removeprefix("error: ") in str(error.value)
    else:
        answer = None if expected == "NULL" else pytest.approx(float(expected), abs=1e-8)
        assert fitted.execute(query).fetchall() == [(answer,)]


def test_bound_parameters(fitted):
    assert ask(fitted, "uu_union(?)", ["Anime", "Drama"]) == pytest.approx(35)
    assert ask(fitted, "uu_union(?)", "Anime,Drama") == pytest.approx(35)
    assert ask(fitted, "uu(any_of := ?, none_of := ?)", ["Drama"], ["Anime"]) == pytest.approx(15)


@pytest.mark.parametrize("call", ["uu_union('Anime')", "uu_intersect([])", "uu()", "uu_population()"])
def test_answers_are_doubles(fitted, call):
    assert ask(fitted, f"typeof({call})") == "DOUBLE"


def random_model(levels, seed):
    """Three names, whose whole-number amounts run from 0 to `levels`."""
    rng = np.random.default_rng(seed)
    weights = rng.dirichlet(np.ones(3))
    steps = np.arange(1.0, levels + 1)
    variables = []
    for name in "ABC":
        at_least = np.sort(rng.random((levels, 3)), axis=0)[::-1]
        variables.append(
            Variable(Margin(name, steps, steps - 1, POPULATION * at_least @ weights), steps, at_least)
        )
    return Model(POPULATION, weights, tuple(variables))


def count_everyone(model, is_in_audience):
    exactly = [-np.diff(variable.at_least, axis=0, prepend=1, append=0) for variable in model.variables]
    return POPULATION * sum(
        model.weights
        @ np.prod([chances[amount] for chances, amount in zip(exactly, amounts, strict=True)], axis=0)
        for amounts in product(*(range(len(chances)) for chances in exactly))
        if is_in_audience(dict(zip(model.names, amounts, strict=True)))
    )


def extremes(model, is_in_audience):
    """The least and the most people that the audience can have with these margins, by linear programming."""
    people = np.array(list(product(*(range(len(variable.knots) + 1) for variable in model.variables))))
    inside = np.array([is_in_audience(dict(zip(model.names, person, strict=True))) for person in people])
    reaching = [
        people[:, j] >= level for j, variable in enumerate(model.variables) for level in variable.knots
    ]
    totals = np.concatenate([variable.margin.people for variable in model.variables])
    margins = {"A_eq": [*reaching, np.ones(len(people))], "b_eq": [*totals, POPULATION]}
    return tuple(sign * linprog(sign * inside, **margins).fun for sign in (1, -1))


def stored(model, *, fused):
    con = duckdb.connect()
    pairs = (Dependence("gaussian", "A", "B", 0.0),)
    store.save(
        con,
        store.claim_place(con, None, fused=fused),
        model,
        Provenance(1, 1.0, "test", 0.0, {}, None, pairs),
    )
    return con


KINDS = {
    "yes/no": (1, [(">=", 1), (">", 0), ("<", 1), ("<=", 0)]),
    "levels": (3, [*product([">=", "<"], [0, 0.5, 1, 2, 3]), *product([">", "<="], [0, 1, 2, 2.5])]),
    "fused": (3, list(product(COMPARISONS, [-1, 0, 0.5, 1, 2, 3, 3.5, 1e9]))),
}


@pytest.mark.parametrize("kind", KINDS)
def test_any_brief_agrees_with_counting_everyone(kind):
    levels, comparisons = KINDS[kind]
    model = random_model(levels, seed=levels)
    con = stored(model, fused=kind == "fused")
    uu = "fused_uu" if kind == "fused" else "uu"
    conditions = st.lists(st.tuples(st.sampled_from("ABC"), st.sampled_from(comparisons)), max_size=4)

    def written(conditions):
        return [f"{name}{sign}{amount}" for name, (sign, amount) in conditions]

    def met(conditions, person):
        return [COMPARISONS[sign](person[name], amount) for name, (sign, amount) in conditions]

    @given(conditions, conditions, conditions)
    def check(any_of, all_of, none_of):
        answers = ask(
            con,
            f"[{uu}(any_of := $1, all_of := $2, none_of := $3), {uu}_union($1), {uu}_intersect($2)]",
            *map(written, (any_of, all_of, none_of)),
        )
        audiences = [
            lambda person: (
                any(met(any_of, person)) and all(met(all_of, person)) and not any(met(none_of, person))
            ),
            lambda person: any(met(any_of, person)),
            lambda person: all(met(all_of, person)),
        ]
        assert answers == pytest.approx([count_everyone(model, audience) for audience in audiences], abs=1e-7)
        assert all(0 <= answer <= POPULATION for answer in answers)
        interval = ask(
            con,
            f"{uu}_interval(any_of := $1, all_of := $2, none_of := $3)",
            *map(written, (any_of, all_of, none_of)),
        )
        assert interval["uu"] == pytest.approx(answers[0], abs=1e-7)
        assert list(map(interval.get, ["min", "low", "uu", "high", "max"])) == sorted(interval.values())
        assert (interval["min"], interval["max"]) == pytest.approx(extremes(model, audiences[0]), abs=1e-6)

    check()


@pytest.mark.parametrize("seed", range(4))
def test_unions_rise_and_agree_with_inclusion_and_exclusion(seed):
    con = stored(random_model(1 + seed % 2, seed), fused=False)
    for names in permutations("ABC"):
        unions = [ask(con, "uu_union(?)", list(names[:size])) for size in (1, 2, 3)]
        assert [0, *unions, POPULATION] == sorted([0, *unions, POPULATION])
    subsets = [list(subset) for size in (1, 2, 3) for subset in combinations("ABC", size)]
    signed = sum(-((-1) ** len(subset)) * ask(con, "uu_intersect(?)", subset) for subset in subsets)
    assert signed == pytest.approx(unions[-1], abs=1e-9 * POPULATION)


def test_a_threshold_that_the_levels_leave_open_names_them():
    levels, at_least = np.array([1.0, 3.0]), np.array([[0.5], [0.2]])
    margin = Margin("A", levels, np.array([0.0, 2.0]), np.array([500.0, 200.0]), in_bands=True)
    con = stored(Model(POPULATION, np.ones(1), (Variable(margin, levels, at_least),)), fused=False)
    assert ask(con, "[uu_union('A>2'), uu_union('A>=3')]") == pytest.approx([200, 200])
    for condition in ("A>=2", "A>1", "A>3", "A<10"):
        with pytest.raises(duckdb.InvalidInputException, match="levels are: 1, 3"):
            ask(con, "uu_union([?])", condition)


def test_overlap_of_three_services_needs_their_names():
    model = random_model(3, seed=1)
    con = stored(model, fused=True)
    exact = count_everyone(model, lambda person: person["C"] >= 2 and person["A"] >= 1)
    assert ask(con, "overlap('c', 2, 'A', 1)") == pytest.approx(exact)
    assert ask(con, "overlap('A', 2, 'A', 1)") == pytest.approx(model.variables[0].margin.people[1])
    assert ask(con, "[overlap('A', NULL, 'A', 1), overlap(NULL, 1, 'B', 1)]") == [None, None]
    with pytest.raises(duckdb.InvalidInputException, match="service_x"):
        ask(con, "overlap(1, 1)")
    with pytest.raises(duckdb.InvalidInputException, match=r"Unknown service 'BB'\. Did you mean 'B'"):
        ask(con, "overlap('A', 1, 'BB', 1)")


AWKWARD_NAMES = [
    *("Kids & Family", "Children's", "Sci-Fi, Fantasy", "a|b", "18+", "x>=1", "x", "韓流", '"; DROP TABLE'),
    *("<script>", "=1+1", "$rows", "100%s", "[adult swim]", "back\\slash", "İstanbul", "two\nlines", "NULL"),
]


@pytest.mark.parametrize(
    "names", [AWKWARD_NAMES, [name for name in AWKWARD_NAMES if not set(name) & set(",<>[")]]
)
def test_any_name_is_stored_and_queried_unchanged(con, names):
    log = pd.DataFrame([(user, name) for place, name in enumerate(names) for user in range(place + 1)])
    duckfuse.fit(con, duckfuse.Events(log, user="0", genre="1", split="none"), classes=1)
    for users, name in enumerate(names, 1):
        assert ask(con, "[uu_union([$1]), uu_union($1), uu_union([$1 || '>0'])]", name) == pytest.approx(
            [users] * 3
        )


def test_a_text_that_holds_a_name_with_a_comma_points_to_the_list_form(con):
    duckfuse.fit(
        con, pd.DataFrame({"Sci-Fi, Fantasy": [1, 0], "Sci-Fi": [0, 1], "Fantasy": [0, 1], "News": [1, 0]})
    )
    assert ask(con, "uu_union('News,Fantasy')") > 0
    with pytest.raises(duckdb.InvalidInputException, match="Pass a list"):
        ask(con, "uu_union('News, sci-fi,Fantasy')")


def test_a_column_of_audiences_equals_one_call_each(fitted):
    audiences = ["Anime", "Drama,Sci-Fi", "", None, "Anime<1,Drama"] * 1_000
    column = fitted.execute("SELECT uu_union(audience) FROM unnest(?) AS t(audience)", [audiences]).fetchall()
    assert [answer for (answer,) in column] == [
        ask(fitted, "uu_union(?)", each) for each in audiences[:5]
    ] * 1_000
