"""A project's folder, as seats may read it."""
