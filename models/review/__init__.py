"""What a review is given, and what comes of it."""
