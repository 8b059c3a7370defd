-- The kernel. Every question is a signed sum of boxes, and a box asks each name to lie in a set of levels:
--
--     P(box) = sum over classes of  weight * product over names of  P(name in its set | class)
--
-- A factor is a list: one name's probability in each class, then its exact share of everyone, and last a 1 if
-- the opposite of all these is meant, or else a 0. conditions.sql and levels.sql work the factors out from a
-- list of conditions, and yes_no.sql does the same faster for the simplest models.
--
-- DuckDB spends far longer planning these expressions than running them, and twice as long for each lambda
-- inside another. So steps are chained, not nested. A long list literal is slow to plan too, so the
-- parameters are one text, `$rows`, and only the rows in use are cast.

-- Three times as fast as casting the text to a list.
CREATE MACRO numbers_in(written) AS string_split(written, ',')::DOUBLE[];

CREATE MACRO chance(factor, class) AS abs(factor[-1] - factor[class]);

-- The share of people in a box. The weights sum to exactly 1, so an empty box is exactly everyone.
CREATE MACRO box(name_factors) AS
    list_aggregate(
        list_reduce(
            name_factors,
            lambda product, factor: list_transform(product, lambda share, class: share * chance(factor, class)),
            numbers_in($weights)
        ),
        'sum'
    );
