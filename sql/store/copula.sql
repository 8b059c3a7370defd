CREATE OR REPLACE TABLE $uu_copula (
    family VARCHAR,
    service_x VARCHAR,
    service_y VARCHAR,
    rho DOUBLE,
    df DOUBLE  -- degrees of freedom, for a family that has them
);
COMMENT ON TABLE $uu_copula IS 'duckfuse: the dependence between each pair of services';
