"""Whole documents: one vector space for all languages, and the pairs in it."""
