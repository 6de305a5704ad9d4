"""Every click command defined in a module here is a subcommand. Import heavy code inside the command."""
