"""Subcommands that need only the library."""
