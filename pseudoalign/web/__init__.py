"""`serve`: one page, and the JSON API behind it."""
