"""Checks each call, and joins it with the config into the brief that its run records."""
