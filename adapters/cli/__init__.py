"""Models behind command-line programs."""
