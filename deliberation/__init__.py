"""Run, and the procedures that are written over it."""
