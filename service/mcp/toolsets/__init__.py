"""The tools, in the sets that a server can offer."""
