"""One vector space for the documents of all languages."""
