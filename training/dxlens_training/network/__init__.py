"""Fits MultiResCNN and exports it to ONNX."""
