"""What a plan is given, and what comes of it."""
