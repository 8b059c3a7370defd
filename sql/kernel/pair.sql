-- A short way through levels.sql, for two thresholds that both hold.

CREATE MACRO higher_of_one_name(both_positions) AS
    list_transform([list_sort(both_positions)], lambda two:
        CASE WHEN two[1]['name'] = two[2]['name'] THEN two[2:] ELSE two END
    )[1];

CREATE MACRO people_above(found) AS
    people(box(list_transform(found, lambda side: at_or_above(side['cut']) || [0])));
