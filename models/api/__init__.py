"""What callers pass and what they get back, whichever door they use."""
