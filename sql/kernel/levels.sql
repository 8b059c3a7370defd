-- From thresholds to each name's probability in each class.
--
-- A name has a run of stored rows that falls from ones at its top to zeros at its bottom: the probability of
-- being at or above each knot. A position is a place in that run, and may lie between two rows. A term rules
-- out the span between two positions, so terms can leave any set of a name's levels.

-- Amounts map to positions in straight pieces, [last amount, its position, slope]. The slope is NULL where
-- the model cannot tell. A name can have thousands of pieces, so they are in pages, and one page is cast.
CREATE MACRO page_for(name, amount) AS
    string_split($pages, '|')[
        ($first_pages::INTEGER[])[name]
        + len(list_filter(string_split($page_ends, '|')[name]::DOUBLE[], lambda last: last < amount))
    ]::DOUBLE[][];

CREATE MACRO position_on(piece, amount) AS
    CASE WHEN piece[3] = 0 THEN piece[2] ELSE piece[2] - piece[3] * (piece[1] - amount) END;

CREATE MACRO undetermined(name, amount) AS
    error(printf($undetermined, round(amount, 9), stored_names()[name], string_split($levels, '|')[name]));

CREATE MACRO positions(thresholds) AS
    list_transform(
        list_transform(thresholds, lambda each: {
            'asked': each,
            'piece': list_filter(page_for(each['name'], each['amount']), lambda piece: each['amount'] <= piece[1])[1]
        }),
        lambda found: {
            'name': found['asked']['name'],
            'holds': found['asked']['holds'],
            'cut': coalesce(
                position_on(found['piece'], found['asked']['amount']),
                undetermined(found['asked']['name'], found['asked']['amount'])
            )
        }
    );

-- "At least" rules out the span from the name's top, and "less than" the span to its bottom.
-- A NULL in the question gets a name of its own, and no span, which makes the answer NULL.
CREATE MACRO located(thresholds) AS
    list_transform(
        positions(thresholds),
        lambda found:
            CASE
                WHEN found['cut'] IS NULL THEN {'name': 0, 'span': NULL}
                WHEN found['holds'] THEN {'name': found['name'], 'span': [top_of(found['name']), found['cut']]}
                ELSE {'name': found['name'], 'span': [found['cut'], top_of(found['name'] + 1) - 1]}
            END
    );

CREATE MACRO top_of(name) AS ($tops::DOUBLE[])[name];

-- For each name, its spans in order.
CREATE MACRO spans_by_name(box_terms) AS
    list_transform([list_sort(box_terms)], lambda everything:
        list_transform(list_distinct(list_transform(everything, lambda term: term['name'])), lambda name:
            list_transform(list_filter(everything, lambda term: term['name'] = name), lambda term: term['span'])
        )
    )[1];

-- [start, end, start, end, ...] of spans in order, cut so that none overlaps the one before.
CREATE MACRO edges(spans) AS
    list_reduce(spans, lambda earlier, span:
        earlier || [greatest(span[1], earlier[-1]), greatest(span[2], earlier[-1])]
    );

CREATE MACRO at_or_above(spot) AS
    list_reduce(
        list_transform(generate_series(floor(spot)::INTEGER, ceil(spot)::INTEGER), lambda row_number:
            numbers_in(string_split($rows, '|')[row_number])
        ),
        lambda upper, lower:
            list_transform(upper, lambda probability, class: probability + (lower[class] - probability) * (spot % 1))
    );

-- What is left: everyone, less those at or above each span's start, plus those at or above its end.
CREATE MACRO factors(box_terms) AS
    list_transform(spans_by_name(box_terms), lambda spans:
        list_reduce(
            list_transform(edges(spans), lambda edge: at_or_above(edge)),
            lambda total, addend: list_transform(total, lambda probability, class: addend[class] - probability),
            numbers_in($ones)
        ) || [0]
    );

-- Sums of rows can stray past 0 or 1 by a rounding error.
CREATE MACRO people(share) AS $population * abs(round(share, 14));
