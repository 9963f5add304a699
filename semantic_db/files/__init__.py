"""Knowledge on disk: reading and writing each format, and the rules that keep saving safe."""
