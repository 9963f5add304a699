"""Kets, superpositions and sequences: their algebra, their text and their similarity."""
