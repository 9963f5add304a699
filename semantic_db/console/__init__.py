"""The `sa:` console, at a terminal or on a pipe."""
