-- A brief is the people in the box of all_of and none_of, less those of them who meet nothing in any_of.
-- An omitted any_of asks for nothing, while an empty one leaves nobody, so its default is a marker.
CREATE MACRO boxes_of(any_list, all_list, none_list) AS
    list_transform(
        [{'any': as_list(any_list), 'all': as_list(all_list), 'none': as_list(none_list)}],
        lambda brief: [
            {'conditions': brief['all'] || brief['none'], 'holding': len(brief['all'])},
            {'conditions': brief['all'] || brief['none'] || brief['any'], 'holding': len(brief['all'])}
        ][1:CASE WHEN brief['any'] = ['<omitted>'] THEN 1 ELSE 2 END]
    )[1];
