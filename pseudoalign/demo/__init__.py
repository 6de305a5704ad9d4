"""A first run, on a sample that ships with the package."""
