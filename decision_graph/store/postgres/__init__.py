"""The store in PostgreSQL, which several machines share. It needs the extra `team`."""
