-- Helpers that read one cell.

-- Text without its outer spaces. A blank is NULL.
CREATE MACRO tidy(cell) AS nullif(trim(cell::VARCHAR), '');

-- A number or a word for yes or no. Anything else is NaN, which the caller reports.
CREATE MACRO amount_in_text(cell) AS
    coalesce(
        TRY_CAST(cell AS DOUBLE),
        CASE
            WHEN tidy(cell) IS NULL THEN NULL
            WHEN fold(cell) IN ('yes', 'y', 'true', 't', 'x') THEN 1
            WHEN fold(cell) IN ('no', 'n', 'false', 'f') THEN 0
            WHEN regexp_full_match(trim(cell), '\d{1,3}(,\d{3})+(\.\d*)?') THEN replace(cell, ',', '')::DOUBLE
            ELSE 'NaN'::DOUBLE
        END
    );

-- An event's genres as rows. An event without any keeps one, so that its user still counts.
CREATE MACRO each_genre(genres) AS
    unnest(CASE WHEN len(genres) > 0 THEN genres ELSE [NULL] END);

-- An amount rounded down to two significant digits.
CREATE MACRO two_digits(amount) AS
    floor(amount * digit_scale(amount) + 1e-12) / digit_scale(amount);

CREATE MACRO digit_scale(amount) AS pow(10, 1 - floor(log10(greatest(amount, 1e-300))));

-- Whether a number of two significant digits lies from `low` to `high`.
CREATE MACRO has_round(low, high) AS two_digits(low) < two_digits(high) OR two_digits(low) = low;
