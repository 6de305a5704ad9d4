"""Topics that span languages, and a map of them."""
