"""`search` and `neighbors`: one ranking over candidates from the workspace or from Elasticsearch."""
