"""A deterministic offline seat, for trying moot and for testing what is built on it."""
