"""Brings what earlier releases wrote up to date, once: as a store opens, or on import."""
