-- Nothing is guessed. DuckDB's guesses merge the ids 007 and 7, and drop rows that start with #.
FROM read_csv(
    $files,
    auto_detect = false,
    columns = $columns,
    delim = $delimiter,
    quote = '"',
    escape = '"',
    skip = $skip,
    header = true
)
