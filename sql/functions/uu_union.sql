-- A union is everyone but the people with none of them.
CREATE MACRO $function(genres) AS people(1 - share_with_none(as_list(genres)));

COMMENT ON MACRO $function IS 'People who meet at least one of the conditions: a list, or one text with commas';
