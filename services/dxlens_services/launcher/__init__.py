"""Starts the services as child processes, restarts them and stops them."""
