-- From thresholds to each name's probability in each class.
--
-- A name has a run of stored rows that falls from ones at its top to zeros at its bottom: the probability of
-- being at or above each knot. A position is a place in that run, and may lie between two rows. A term says
-- that a person is, or is not, from position `low` up to `high`, so terms can describe any set of levels.

-- Amounts map to positions in straight pieces, [last amount, its position, slope]. The slope is NULL where
-- the model cannot tell. A name can have thousands of pieces, so they are in pages, and one page is cast.
CREATE MACRO piece_for(name, amount) AS
    list_filter(
        string_split(string_split($pages, ';')[name], '|')[
            1 + len(list_filter(string_split($page_ends, ';')[name]::DOUBLE[], lambda last: last < amount))
        ]::DOUBLE[][],
        lambda piece: amount <= piece[1]
    )[1];

CREATE MACRO position_in(piece, name, amount) AS
    coalesce(
        CASE WHEN piece[3] = 0 THEN piece[2] ELSE piece[2] - piece[3] * (piece[1] - amount) END,
        error(printf(
            'The model cannot tell who has %g of ''%s''. Its levels are: %s.',
            amount, stored_names()[name], string_split($levels, ';')[name]
        ))
    );

CREATE MACRO located(thresholds) AS
    list_transform(
        list_transform(thresholds, lambda asked: {
            'asked': asked, 'piece': piece_for(asked['name'], asked['amount'])
        }),
        lambda found: {
            -- There is no row 0, so a NULL in the question becomes a NULL answer.
            'top': CASE WHEN found['piece'] IS NULL THEN 0 ELSE ($tops::INTEGER[])[found['asked']['name']] END,
            'low': position_in(found['piece'], found['asked']['name'], found['asked']['amount']),
            'high': ($bottoms::DOUBLE[])[found['asked']['name']],
            'holds': found['asked']['holds']
        }
    );

CREATE MACRO grouped_by_name(box_terms) AS
    list_transform([box_terms], lambda everything:
        list_transform(
            list_distinct(list_transform(everything, lambda term: term['top'])),
            lambda top: list_filter(everything, lambda term: term['top'] = top)
        )
    )[1];

-- 1 if a person at this position meets all the terms on one name, else 0.
CREATE MACRO meets(name_terms, spot) AS
    (list_filter(name_terms, lambda term:
        spot < term['top'] OR (term['low'] <= spot AND spot < term['high']) <> term['holds']
    ) = [])::INTEGER;

-- A set of levels has the probability of the positions where it begins, less those where it ends.
CREATE MACRO edges(name_terms) AS
    list_transform(
        list_distinct(flatten(list_transform(name_terms, lambda term: [term['top'], term['low'], term['high']]))),
        lambda edge: {'at': edge, 'sign': meets(name_terms, edge) - meets(name_terms, nextafter(edge, -1))}
    );

-- An edge between two rows takes a part of each.
CREATE MACRO row_parts(name_edges) AS
    list_filter(
        flatten(list_transform(name_edges, lambda edge: [
            {'row': floor(edge['at']), 'part': edge['sign'] * (1 - edge['at'] % 1)},
            {'row': floor(edge['at']) + 1, 'part': edge['sign'] * (edge['at'] % 1)}
        ])),
        lambda taken: taken['part'] <> 0
    );

CREATE MACRO sum_of_rows(parts) AS
    list_reduce(
        list_transform(parts, lambda taken:
            list_transform(stored_row(taken['row']::INTEGER), lambda probability: probability * taken['part'])
        ),
        lambda total, addend: list_transform(total, lambda probability, class: probability + addend[class]),
        $zeros::DOUBLE[]
    );

CREATE MACRO factors(box_terms) AS
    list_transform(grouped_by_name(box_terms), lambda name_terms: sum_of_rows(row_parts(edges(name_terms))));

-- Sums of rows can stray past 0 or 1 by a rounding error.
CREATE MACRO people(share) AS $population * abs(round(share, 14));
