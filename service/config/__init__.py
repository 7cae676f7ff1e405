"""The user's config, and the files beside it."""
