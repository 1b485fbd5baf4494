"""Compiles ICD's official files into the terminology, and gives a bundle its user's tables."""
