-- From what a caller writes ('Anime', 'Anime>=3', 'B<1') to thresholds. A threshold says that "at least this
-- amount of that name" holds, or does not.

CREATE MACRO threshold(spelling, amount, holds) AS
    {'name': coalesce(place_of(spelling), unknown_name(spelling)), 'amount': amount, 'holds': holds};

CREATE MACRO as_list(argument) AS
    CASE
        WHEN typeof(argument) LIKE '%]' THEN TRY_CAST(argument AS VARCHAR[])
        WHEN place_of(argument::VARCHAR) IS NOT NULL THEN [argument::VARCHAR]
        WHEN regexp_matches(fold(argument::VARCHAR), $name_with_comma) THEN error(printf(
            '''%s'' holds a name with a comma. Pass a list, such as [''a, b'', ''c''], not one text.',
            argument::VARCHAR
        ))
        ELSE list_or_parts(argument)
    END;

-- A stored name is that name, whatever characters it has, and means "more than 0".
CREATE MACRO parts_of(entry) AS
    regexp_extract(
        CASE WHEN place_of(entry) IS NULL THEN entry ELSE entry || '>0' END,
        '(?s)^(.*?)(?:([<>]=?)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*)?\z',
        ['name', 'comparison', 'amount']
    );

CREATE MACRO compared(parts, wanted) AS
    threshold(
        parts['name'],
        -- More than x is at least the next number after x.
        nextafter(
            TRY_CAST(parts['amount'] AS DOUBLE),
            CASE WHEN parts['comparison'] IN ('>', '<=') THEN 1e308 ELSE TRY_CAST(parts['amount'] AS DOUBLE) END
        ),
        wanted = prefix(parts['comparison'], '>')
    );

CREATE MACRO thresholds_in(conditions, holding) AS
    list_transform(
        list_filter(
            list_transform(conditions, lambda entry, place: {
                'blank': trim(entry) = '', 'parts': parts_of(entry), 'wanted': place <= holding
            }),
            lambda parsed: parsed['blank'] IS NOT TRUE
        ),
        lambda parsed: compared(parsed['parts'], parsed['wanted'])
    );

-- The box in which the first `holding` conditions are true and the others false.
CREATE MACRO factors_where(conditions, holding) AS factors(located(thresholds_in(conditions, holding)));

CREATE MACRO share_with_all(conditions) AS box(factors_where(conditions, 2147483647));

CREATE MACRO share_with_none(conditions) AS box(factors_where(conditions, 0));
