"""Words, phrases and lexicons: the functions behind the commands of those names."""
