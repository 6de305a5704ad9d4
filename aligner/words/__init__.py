"""Word links, phrases and lexicons."""
