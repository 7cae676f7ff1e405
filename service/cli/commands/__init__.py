"""The commands. Each translates flags and results, and decides nothing."""
