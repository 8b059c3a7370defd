-- The table or view that a name means, with or without its schema and database. Nearer ones come first.
SELECT table_catalog, table_schema, table_name
FROM (
    SELECT database_name AS table_catalog, schema_name AS table_schema, table_name FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name FROM duckdb_views() WHERE NOT internal
)
WHERE
    lower(replace($name, '"', '')) IN (
        lower(table_schema || '.' || table_name),
        lower(table_catalog || '.' || table_name),
        lower(table_catalog || '.' || table_schema || '.' || table_name)
    )
    OR (lower(replace($name, '"', '')) = lower(table_name) AND in_search_path(table_catalog, table_schema))
ORDER BY table_catalog <> 'temp', table_catalog <> current_database(), table_schema <> current_schema();
