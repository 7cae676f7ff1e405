"""Who may sit on a panel, and whether they can serve."""
