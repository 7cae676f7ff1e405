"""The talk procedure: speakers answer, and nobody votes."""
