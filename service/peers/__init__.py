"""The configs and result shapes of the tools that moot replaces."""
