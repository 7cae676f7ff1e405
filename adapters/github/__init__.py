"""Reading a pull request from GitHub, and commenting on it."""
