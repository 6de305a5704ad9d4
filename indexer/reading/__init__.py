"""Users' files, read and checked. Every error names the file and, where there is one, the line."""
