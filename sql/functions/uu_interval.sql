CREATE MACRO $function(any_of := ['<omitted>'], all_of := [], none_of := []) AS
    list_transform(
        [whole_if_near(five_shares(with_spread(bounded(measured(boxes_of(any_of, all_of, none_of))))))],
        lambda five: CASE
            WHEN five IS NOT NULL THEN {'uu': five[3], 'low': five[2], 'high': five[4], 'min': five[1], 'max': five[5]}
        END
    )[1];

COMMENT ON MACRO $function IS 'As uu, with a 95% interval (low, high) and the bounds that exact margins set (min, max)';
