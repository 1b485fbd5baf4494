"""The gateway: one core, and a thin adapter for each protocol."""
