"""Measures a panel on cases whose answers are known: `moot eval`."""
