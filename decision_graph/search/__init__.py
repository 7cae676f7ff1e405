"""Finding decisions by meaning and by words."""
