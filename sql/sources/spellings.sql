-- Every way that a genre is written, the most common first, and the key that its spellings share.
SELECT spelling, tidy(spelling) AS name, fold(spelling) AS key
FROM (SELECT $genre AS spelling FROM $source)
GROUP BY spelling
HAVING name IS NOT NULL
ORDER BY sum(count(*)) OVER (PARTITION BY name) DESC, name;
