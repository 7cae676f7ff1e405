"""Seats behind agents that speak the Agent Client Protocol."""
