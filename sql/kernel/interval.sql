-- How far off an answer can be. Each step takes a list of one struct and gives another, which binds its
-- results once without nesting.
--
-- A factor's exact share is NaN where there is only a sample's estimate. NaN sorts above every number, so
-- `least` passes over it.

-- Each box's share, and the margins of the conditions that narrow it.
CREATE MACRO measured(boxes) AS
    list_transform(
        list_transform(boxes, lambda asked: {
            'factors': factors_where(asked['conditions'], asked['holding']),
            'denies': len(asked['conditions']) > asked['holding']
        }),
        lambda found: {
            'share': box(found['factors']),
            'margins': list_filter(
                list_transform(found['factors'], lambda factor: chance(factor, -2)), lambda margin: margin <> 1
            ),
            'denies': found['denies']
        }
    );

-- At most this share of people fails one of the conditions.
CREATE MACRO failing(margins) AS list_reduce(margins, lambda total, margin: total + 1 - margin, 0e0);

CREATE MACRO narrowest(margins) AS list_sort(margins || [1e0])[1];

-- The Frechet bounds, and what the stored errors are looked up by: the kind of question and its length.
CREATE MACRO bounded(boxes) AS
    list_transform([boxes], lambda two: {
        'share': abs(two[1]['share'] - CASE WHEN len(two) = 2 THEN two[2]['share'] ELSE 0 END),
        'min': 1 - least(
            failing(two[1]['margins']) + CASE WHEN len(two) = 2 THEN narrowest(two[2]['margins']) ELSE 0 END,
            1
        ),
        'max': least(
            narrowest(two[1]['margins']),
            CASE WHEN len(two) = 2 THEN failing(two[2]['margins']) - failing(two[1]['margins']) ELSE 1 END
        ),
        'kind': CASE
            WHEN len(two[1]['margins']) = 0 THEN 1
            WHEN NOT two[1]['denies'] AND len(two[-1]['margins']) <= len(two[1]['margins']) + 1 THEN 2
            ELSE 3
        END,
        'conditions': len(two[-1]['margins'])
    });

CREATE MACRO steps_up_to(steps, reached) AS
    greatest(1, len(list_filter(steps::DOUBLE[], lambda step: step <= reached)));

-- Errors are measured on an answer's place in a range, as arcsin(sqrt(place)) * sqrt(width). For genres that
-- range is 0 to 1. For services it is the bounds, since the logs leave only that much for the panel to settle.
CREATE MACRO with_spread(answers) AS
    list_transform(answers, lambda answer: {
        'share': answer['share'],
        'min': answer['min'],
        'max': answer['max'],
        'floor': $within_bounds * answer['min'],
        'width': CASE WHEN $within_bounds THEN greatest(answer['max'] - answer['min'], 1e-300) ELSE 1 END,
        'spread': ($spreads::DOUBLE[][][])
            [answer['kind']]
            [steps_up_to($min_conditions, answer['conditions'])]
            [steps_up_to($min_shares, answer['share'])]
    });

CREATE MACRO clamp(amount, lowest, highest) AS least(greatest(amount, lowest), highest);

CREATE MACRO moved(answer, direction) AS
    answer['floor'] + answer['width'] * pow(sin(clamp(
        asin(sqrt(clamp((answer['share'] - answer['floor']) / answer['width'], 0, 1)))
            + direction * answer['spread'] / sqrt(answer['width']),
        0,
        pi() / 2
    )), 2);

-- [min, low, estimate, high, max]. Sorting mends what rounding has put out of order.
CREATE MACRO five_shares(answers) AS
    list_transform(answers, lambda answer:
        CASE WHEN answer['share'] IS NOT NULL THEN list_sort([
            answer['min'],
            greatest(answer['min'], moved(answer, -1)),
            answer['share'],
            least(answer['max'], moved(answer, 1)),
            answer['max']
        ]) END
    )[1];

-- An exact answer has to equal the count, and not miss it by a rounding error.
CREATE MACRO whole_if_near(shares) AS
    list_transform(list_transform(shares, lambda share: people(share)), lambda many:
        CASE WHEN abs(many - round(many)) < $population * 2e-11 THEN round(many) ELSE many END
    );
