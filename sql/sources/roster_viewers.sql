-- A row per user of a roster. Those who are not in the log watched nothing.
(SELECT coalesce(COLUMNS('^word_'), 0), users, weight FROM $roster LEFT JOIN $viewers USING (id))
