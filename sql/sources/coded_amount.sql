-- 1 for the code that means yes, 0 for any other. 2 and 2.0 are the same code.
CASE
    WHEN tidy($cell) IS NULL THEN NULL
    WHEN fold($cell::VARCHAR) = fold($yes) OR TRY_CAST($cell AS DOUBLE) = TRY_CAST($yes AS DOUBLE) THEN 1e0
    ELSE 0e0
END
