"""The messages of the public API as Python types. They mirror shared/proto/dxlens/v1."""
