"""Explanations of the network, and how faithful they are."""
