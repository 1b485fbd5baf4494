"""Generated from shared/proto/dxlens/internal by `make stubs`."""
