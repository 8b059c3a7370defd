CREATE MACRO $function() AS $population;

COMMENT ON MACRO $function IS 'Everyone';
