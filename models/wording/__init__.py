"""Comparing two wordings of an option."""
