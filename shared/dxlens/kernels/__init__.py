"""Helpers for the Numba kernels: compiling, hashing and hash tables."""
