"""The array side of the store. Importing anything here loads numpy."""
