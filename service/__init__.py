"""Wires the parts into one Council, and opens its doors."""
