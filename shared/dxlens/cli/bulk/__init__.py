"""Coding files of notes: on every core, in order, and in shards that resume."""
