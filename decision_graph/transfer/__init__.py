"""Decisions in and out of the store, as files."""
