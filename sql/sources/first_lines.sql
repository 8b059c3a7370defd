-- A text file's first lines as they are, also from a compressed or remote file.
SELECT coalesce(line, '')
FROM read_csv(
    $file,
    auto_detect = false,
    columns = {'line': 'VARCHAR'},
    delim = $unused_character,
    quote = '',
    escape = '',
    header = false,
    strict_mode = false
)
LIMIT $lines;
