"""Runs on more than one machine: the workers, and their queue."""
