"""The database, and the journal that it holds."""
