CREATE MACRO $function(genres) AS people(share_with_all(as_list(genres)));

COMMENT ON MACRO $function IS 'People who meet all of the conditions: a list, or one text with commas';
