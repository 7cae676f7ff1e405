"""`moot init`: finds the models that a user has, and writes a config."""
