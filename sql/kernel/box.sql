-- The kernel. Every question is a signed sum of boxes, and a box asks each name to lie in a set of levels:
--
--     P(box) = sum over classes of  weight * product over names of  P(name in its set | class)
--
-- A factor is one name's probability in each class. conditions.sql and levels.sql work the factors out from
-- a list of conditions, and yes_no.sql does the same faster for the simplest models.
--
-- DuckDB spends far longer planning these expressions than running them, and twice as long for each lambda
-- inside another. So steps are chained, not nested. A long list literal is slow to plan too, so the
-- parameters are one text, `$rows`, and only the rows in use are cast.

-- The share of people in a box. The weights sum to exactly 1, so an empty box is exactly everyone.
CREATE MACRO box(name_factors) AS
    list_reduce(
        list_reduce(
            name_factors,
            lambda product, factor: list_transform(product, lambda share, class: share * factor[class]),
            $weights::DOUBLE[]
        ),
        lambda total, share: total + share
    );
