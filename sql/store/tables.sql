-- Format 1. These tables are the model: the functions are generated from them and from nothing else.
-- A fused model has the same tables, with fused_ in front.

CREATE OR REPLACE TABLE $uu_model (
    format_version INTEGER,
    population DOUBLE,
    users BIGINT,           -- in the input; of a fused model, in the panel
    effective_users DOUBLE, -- the size of an unweighted sample that is as precise
    method VARCHAR,         -- of a fused model, the copula's family
    classes INTEGER,
    log_likelihood DOUBLE,  -- total; of a fused model, that of the panel's bins, above independence
    fitted_at TIMESTAMP,    -- UTC
    first_day DATE,         -- the time window; NULL for all of the input
    last_day DATE,
    unit VARCHAR,
    options VARCHAR         -- JSON
);
COMMENT ON TABLE $uu_model IS 'duckfuse: what was fitted, when and how';

-- Names are in the model's order, and each name's levels rise from "any use".
CREATE OR REPLACE TABLE $uu_margins (
    name VARCHAR,
    level DOUBLE,
    uu DOUBLE,
    more_than DOUBLE,  -- nobody has an amount between this and the level
    value VARCHAR,     -- a segment's value; NULL for a genre or a service
    place INTEGER,     -- the name's place in the model, from 1
    exact BOOLEAN,     -- counted, not estimated from a sample
    in_bands BOOLEAN   -- nothing is known of other thresholds; if false, they are interpolated
);
COMMENT ON TABLE $uu_margins IS 'duckfuse: people at or above each level of each name';

CREATE OR REPLACE TABLE $uu_classes (
    class INTEGER,
    weight DOUBLE
);
COMMENT ON TABLE $uu_classes IS 'duckfuse: the share of people in each class';

-- A margin's level that is missing here is interpolated between its neighbours, in proportion to people.
CREATE OR REPLACE TABLE $uu_parameters (
    class INTEGER,
    name VARCHAR,
    level DOUBLE,
    probability DOUBLE
);
COMMENT ON TABLE $uu_parameters IS 'duckfuse: in each class, the probability of being at or above a level';

-- A row covers the questions from its min_conditions and min_share up to those of the next row.
CREATE OR REPLACE TABLE $uu_validation (
    kind VARCHAR,                -- union, intersection or mixed
    min_conditions INTEGER,
    min_share DOUBLE,            -- the audience, as a share of the population
    questions INTEGER,
    seen BOOLEAN,                -- whether the fit saw every question of this kind and length
    mean_relative_error DOUBLE,
    p95_relative_error DOUBLE,
    spread DOUBLE                -- 95% of errors are smaller, on the scale of kernel/interval.sql
);
COMMENT ON TABLE $uu_validation IS 'duckfuse: errors on freshly drawn questions, with a sample''s sampling error';
