"""Fits the decision: the shipped model, and what a site adds to it."""
