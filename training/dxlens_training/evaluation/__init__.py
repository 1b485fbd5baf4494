"""Scores a bundle on labelled notes."""
