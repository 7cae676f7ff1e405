"""The store as one file on this machine."""
