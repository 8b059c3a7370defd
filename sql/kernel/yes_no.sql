-- A faster stand-in for conditions.sql and levels.sql, for models that keep only "any use" and have no name
-- with a comma, a square bracket, < or >.
--
-- Here every possible condition has a numbered key. A genre's is even, and shares a stored row with its
-- opposite ('anime<'), the odd key after it. Row 1 is nobody, and key 1, a blank entry, is its opposite.

CREATE MACRO as_list(argument) AS list_or_parts(argument);

-- '>=1' and '>0' only spell out "any use", and go. '<1' and '<=0' become '<'. A bare '<' becomes '<<': no key.
CREATE MACRO as_key(entry) AS
    regexp_replace(entry, ' *(?:>= *1|> *0|(<)(?: *1|= *0))(?:\.0*)? *\z|(<)\s*\z', '\1\2\2');

-- A NULL entry asks for a row that does not exist, which makes the answer NULL.
CREATE MACRO key_numbers(conditions) AS
    list_transform(conditions, lambda entry: coalesce(place_of(as_key(entry)), unknown_name(entry), 2147483647));

-- A repeated condition counts once, and one beside its opposite leaves nobody.
CREATE MACRO factors(numbers, stored) AS
    list_transform([list_distinct(numbers)], lambda asked:
        list_transform(asked, lambda j:
            numbers_in(
                string_split(stored, '|')[CASE WHEN list_contains(asked, xor(j, 1)) THEN 1 ELSE divide(j, 2) + 1 END]
                || CASE WHEN j & 1 THEN ',1' ELSE ',0' END
            )
        )
    )[1];

CREATE MACRO share_with_all(conditions) AS box(factors(key_numbers(conditions), $rows));

CREATE MACRO share_with_none(conditions) AS box(factors(key_numbers(conditions), $opposite_rows));

CREATE MACRO factors_where(conditions, holding) AS
    factors(
        list_transform(key_numbers(conditions), lambda j, place:
            CASE WHEN place <= holding OR j IN (1, 2147483647) THEN j ELSE xor(j, 1) END
        ),
        $rows
    );

CREATE MACRO people(share) AS $population * share;
