-- The people in the box of all_of and none_of, less those of them who meet nothing in any_of.
-- An omitted any_of asks for nothing, while an empty one leaves nobody, so its default is a marker.
CREATE MACRO $function(any_of := ['<omitted>'], all_of := [], none_of := []) AS
    people(abs(list_reduce(
        list_transform(
            list_transform(
                [{'any': as_list(any_of), 'all': as_list(all_of), 'none': as_list(none_of)}],
                lambda brief: [
                    {'conditions': brief['all'] || brief['none'], 'holding': len(brief['all'])},
                    {'conditions': brief['all'] || brief['none'] || brief['any'], 'holding': len(brief['all'])}
                ][1:CASE WHEN brief['any'] = ['<omitted>'] THEN 1 ELSE 2 END]
            )[1],
            lambda asked: share_where(asked['conditions'], asked['holding'])
        ),
        lambda inside, without_any: inside - without_any
    )));

COMMENT ON MACRO $function IS 'People who meet at least one of any_of, all of all_of and none of none_of';
