"""The debate procedure: seats argue and vote, and code counts."""
