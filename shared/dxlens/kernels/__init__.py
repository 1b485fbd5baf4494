"""Helpers for the Numba kernels: compiling, hashing and hash tables."""

from dxlens.kernels.cache_folder import provide_cache_folder

provide_cache_folder()  # Numba reads its settings when it is imported.
