"""The workspace folder: immutable files, and one commit that names them."""
