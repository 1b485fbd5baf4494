"""The gateway: one core, and a thin edge for each protocol."""
