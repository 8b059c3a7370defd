CREATE MACRO $function(any_of := ['<omitted>'], all_of := [], none_of := []) AS
    people(abs(list_reduce(
        list_transform(
            boxes_of(any_of, all_of, none_of),
            lambda asked: box(factors_where(asked['conditions'], asked['holding']))
        ),
        lambda inside, without_any: inside - without_any
    )));

COMMENT ON MACRO $function IS 'People who meet at least one of any_of, all of all_of and none of none_of';
