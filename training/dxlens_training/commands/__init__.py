"""Subcommands that need the [train] extra."""
