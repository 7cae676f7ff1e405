"""The outside world: models behind CLIs and HTTP APIs, and embedders."""
