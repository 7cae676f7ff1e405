"""What is rendered from a debate's journal: its result, its transcript and its decision."""
