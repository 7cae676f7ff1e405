"""Turns a task and a chain into the brief of a plan."""
