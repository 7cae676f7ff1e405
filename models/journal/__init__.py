"""A run's record: its events, their keys, and the index over them."""
