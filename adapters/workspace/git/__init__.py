"""A repository's history, read behind the same guard as its files."""
