"""`publish`, `enrich` and `kibana`, and reading from and searching in Elasticsearch."""
