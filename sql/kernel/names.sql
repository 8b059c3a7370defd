-- Finding the genre or service that a caller means.

CREATE MACRO stored_keys() AS string_split($keys, $separator);

CREATE MACRO stored_names() AS string_split($names, $separator);

-- A name's place in the model, or NULL.
CREATE MACRO place_of(spelling) AS list_position(stored_keys(), fold(spelling));

CREATE MACRO unknown_name(spelling) AS
    error(printf($unknown, spelling, list_reduce(stored_names(), lambda best, other:
        CASE
            WHEN damerau_levenshtein(other, spelling) < damerau_levenshtein(best, spelling) THEN other
            ELSE best
        END
    )));

-- A list as it is, or the parts of one text. Overloads by type cannot do this: they fail on aggregates.
CREATE MACRO list_or_parts(argument) AS
    coalesce(TRY_CAST(argument AS VARCHAR[]), string_split(argument::VARCHAR, ','));
