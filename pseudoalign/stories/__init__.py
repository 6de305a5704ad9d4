"""Stories in a workspace: keeping them up to date, and listing them."""
