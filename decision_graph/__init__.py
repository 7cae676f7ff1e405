"""The SQL store: the journal and the decisions."""
