"""Plain text for people to read. Nothing here knows about kets."""
