"""What the database holds: its tables and its full-text index."""
