"""The methods of `Workspace`, one class for each group."""
