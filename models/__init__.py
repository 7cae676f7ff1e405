"""Types, the config schema, journal events and Protocols. Nothing here does I/O."""
