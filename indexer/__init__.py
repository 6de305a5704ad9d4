"""Reading, validating, tokenising and indexing documents."""
