"""A small chat model that runs on this machine."""
