-- A faster stand-in for conditions.sql and levels.sql, for models that keep only "any use" and have no name
-- with a comma, a square bracket, < or >.
--
-- A term is a row number. Row j holds the probability of genre j in each class, and row -j, counted from
-- the end, its complement. After the last genre comes a row for everyone, whose complement is nobody.

CREATE MACRO as_list(argument) AS list_or_parts(argument);

-- 'Anime>=1' and 'Anime>0' only spell out "any use", and 'Anime<1' and 'Anime<=0' deny it.
CREATE MACRO without_comparison(entry) AS regexp_replace(entry, '((>=|<) *1|(>|<=) *0)(\.0*)? *\z', '');

CREATE MACRO terms(conditions, holding) AS
    list_transform(conditions, lambda entry, place:
        CASE
            -- list_distinct would drop a NULL. A row that does not exist is one that it keeps.
            WHEN entry IS NULL THEN 2147483647
            WHEN trim(entry) = '' THEN $everyone
            ELSE
                CASE WHEN contains(entry, '<') = (place > holding) THEN 1 ELSE -1 END
                * coalesce(place_of(without_comparison(entry)), unknown_name(entry))
        END
    );

-- A repeated term counts once, and a term beside its opposite leaves nobody.
CREATE MACRO factors(row_numbers) AS
    list_transform([list_distinct(row_numbers)], lambda asked:
        list_transform(asked, lambda j:
            string_split($rows, '|')[CASE WHEN list_contains(asked, -j) THEN $nobody ELSE j END]::DOUBLE[]
        )
    )[1];

CREATE MACRO people(share) AS $population * share;
