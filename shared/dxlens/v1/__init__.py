"""Generated stubs of the public API. `make stubs` rewrites them from shared/proto."""
