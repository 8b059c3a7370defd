-- Each row of known margins, with its condition read as the model's functions would read it.
SELECT entry, unnest(compared(parts_of(entry), true)), users
FROM (SELECT $name AS entry, $users AS users FROM $source);
