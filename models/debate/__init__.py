"""What a debate is given, and what comes of it."""
