"""Runs on more than one machine: the way to a shared store, and the workers."""
