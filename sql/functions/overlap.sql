-- Two thresholds need none of the kernel's parsing and merging, which would double the time of a call.
CREATE MACRO $function
    (x_thr, y_thr) AS
        CASE
            WHEN $name_count > 2
                THEN error('The model has more than two services. Use overlap(service_x, x_thr, service_y, y_thr).')
            ELSE people_above(positions([
                {'name': 1, 'amount': x_thr::DOUBLE, 'holds': true},
                {'name': 2, 'amount': y_thr::DOUBLE, 'holds': true}
            ]))
        END,
    (service_x, x_thr, service_y, y_thr) AS
        people_above(higher_of_one_name(positions(list_transform(
            [
                {'service': service_x::VARCHAR, 'amount': x_thr::DOUBLE},
                {'service': service_y::VARCHAR, 'amount': y_thr::DOUBLE}
            ],
            lambda side: threshold(side['service'], side['amount'], true)
        ))));

COMMENT ON MACRO $function IS 'People with at least x_thr of one service and at least y_thr of another';
