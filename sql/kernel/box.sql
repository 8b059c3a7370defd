-- The kernel. Every question is a signed sum of boxes, and a box asks each name to lie in a set of levels:
--
--     P(box) = sum over classes of  weight * product over names of  P(name in its set | class)
--
-- `terms` reads conditions, and `factors` merges those on one name into its probability in each class.
-- They come from conditions.sql and levels.sql, or from the shortcut in yes_no.sql.
--
-- DuckDB spends far longer planning these expressions than running them, and twice as long for each lambda
-- inside another. So steps are chained, not nested. A long list literal is slow to plan too, so the
-- parameters are one text, `$rows`, and only the rows in use are cast.

-- The share of people in a box. The weights sum to exactly 1, so an empty box is exactly everyone.
CREATE MACRO box(box_terms) AS
    list_reduce(
        list_reduce(
            factors(box_terms),
            lambda product, factor: list_transform(product, lambda share, class: share * factor[class]),
            $weights::DOUBLE[]
        ),
        lambda total, share: total + share
    );

-- The share of people for whom the first `holding` conditions are true and the others false.
CREATE MACRO share_where(conditions, holding) AS box(terms(conditions, holding));

CREATE MACRO share_with_all(conditions) AS share_where(conditions, 2147483647);

CREATE MACRO share_with_none(conditions) AS share_where(conditions, 0);
